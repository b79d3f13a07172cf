"""How a status follows a history, from simulated waveforms and from made-up indicators."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from scipy import signal

import bjax
from bjax.datasets.plant import POINTS, Machine
from bjax.monitoring.floors import BAND_EDGES, band_floors
from bjax.monitoring.indicators import BANDS, NAMES, Indicators, columns
from bjax.monitoring.tracker import Tracker

PUMP = Machine("pump")


def statuses(recordings, **options):
    return [result.status for result in bjax.monitor(recordings, **options)]


def days(*stories):
    return [PUMP.record(day, **story) for day, story in enumerate(stories)]


def tracked(count, rises):
    """The runs of statuses, where `rises(at)` gives dB by indicator, or for `all` amplitudes."""
    rng, tracker, found = np.random.default_rng(0), Tracker(), []
    for at in range(count):
        db, changes = rng.normal(0, 0.3, len(NAMES)), dict(rises(at))
        db[: NAMES.index("kurtosis")] += changes.pop("all", 0)
        for name, rise in changes.items():
            db[columns(name)] += rise
        reading = Indicators(db.astype("<f4").tobytes(), b"0", ("1",), 1e5, "unknown", "")
        found.append(tracker.judge(reading, 86400.0 * at, {})[0].status)
    return [(status, len(list(run))) for status, run in groupby(found)]


def ringing(db):
    return dict.fromkeys(["broadband", "high_frequency", *BANDS[6:9]], db)


def test_floors_are_the_noise_whatever_tones_and_knocks_lie_on_it():
    noise = np.random.default_rng(0).normal(size=200_000)
    spoilt = noise + 5 * np.sin(np.arange(len(noise)))
    spoilt[70_000] = 5000
    expected = np.diff(BAND_EDGES) / 50_000
    for samples in (noise, spoilt):
        assert band_floors(samples, 100_000) == pytest.approx(expected, rel=0.25)
    assert np.isnan(band_floors(noise, 12_000)[BAND_EDGES.index(5600) :]).all()


def test_a_jump_alarms_at_once_and_a_small_rise_when_it_lasts():
    assert tracked(12, lambda at: ringing(12 * (at >= 10)))[1:] == [("ok", 7), ("alarm", 2)]
    small = tracked(13, lambda at: ringing(4.5 * (at >= 10)))
    assert small[1:] == [("ok", 7), ("watch", 1), ("alarm", 2)]
    blip = tracked(20, lambda at: ringing(4.5 * (at == 10)))
    assert [status for status, _ in blip] == ["learning", "ok", "watch", "ok"]


def test_a_level_that_wavers_about_its_limit_does_not_flicker():
    runs = tracked(100, lambda at: ringing((at >= 10) * (4.5 if at % 6 < 3 else 0)))
    assert runs[-1][0] == "alarm"
    assert [status for status, _ in runs].count("alarm") == 1


def test_running_in_is_followed_and_a_slow_fault_is_not():
    runs = tracked(1500, lambda at: ringing(-6 * min(at / 50, 1) + max(0, at - 100) / 250))
    assert runs[1][0] == "ok"
    assert runs[1][1] > 300
    assert runs[-1][0] == "alarm"  # though it is not yet back at its first level


def test_another_gain_is_never_an_alarm_and_hides_no_later_fault():
    runs = tracked(1010, lambda at: {"all": 20 * (at >= 10)} | ringing(8 * (at >= 1000)))
    assert [status for status, _ in runs] == ["learning", "ok", "watch", "alarm"]
    assert runs[-1][1] in (9, 10)


def test_a_level_that_creeps_up_in_every_band_alarms_in_the_end():
    runs = tracked(300, lambda at: {"all": at / 20})
    assert runs[1][1] > 100
    assert runs[-1][0] == "alarm"


def test_three_readings_make_a_baseline_and_a_clear_fault_needs_none():
    assert statuses(days({}, {}, {}, {})) == ["learning"] * 3 + ["ok"]
    [first] = bjax.monitor(days({"severity": 2}))
    assert (first.status, first.looks_like, first.verdict) == ("alarm", "outer", "outer")


def test_an_alarm_says_what_rose_since_when_and_how_fast():
    last = bjax.monitor(days(*[{}] * 4, *[{"severity": 1.5, "fault": "inner"}] * 2))[-1]
    assert (last.since, last.looks_like) == ("2025-03-05T02:00:00", "inner")
    rise = last.rises[0]
    assert rise.indicator == "inner_line"
    assert rise.db_per_day == pytest.approx(rise.rise_db / 2, rel=0.3)
    for words in ("BPFI line up", "since 2025-03-05 02:00", "dB a day", "inner race"):
        assert words in last.reason


@pytest.mark.parametrize(
    "change", [{"load": 2}, {"load": 0.5}, {"rpm": 2900}, {"rpm": 600}, {"knock": True}], ids=str
)
def test_load_speed_and_knocks_raise_nothing(change):
    assert set(statuses(days(*[{}] * 4, change, change, {}, change, change))) == {"learning", "ok"}


def test_a_loose_sensor_is_watched_and_its_tightening_is_no_alarm():
    history = days(*[{}] * 14)
    mounting = signal.butter(2, 700, fs=history[0].fs)
    history[4:9] = [
        replace(r, signal=2 * signal.lfilter(*mounting, r.signal)) for r in history[4:9]
    ]
    results = bjax.monitor(history)
    assert {(r.status, r.reason_code) for r in results[4:9]} == {("watch", "sudden_fall")}
    assert "alarm" not in [r.status for r in results]
    assert results[-1].status == "ok"


def test_a_standstill_shows_against_the_points_own_past_and_keeps_its_alarm():
    history = days({}, {}, {}, {"severity": 2}, {"stopped": True}, {})
    history = [replace(r, unit=None, signal=1000 * r.signal) for r in history]
    *_, standing, again = bjax.monitor(history)
    assert (standing.status, again.status) == ("stopped", "alarm")
    assert "before that, alarm since 2025-03-04" in standing.reason


def test_a_machine_that_stood_at_first_does_not_alarm_when_it_starts():
    history = [replace(r, unit=None) for r in days(*[{"stopped": True}] * 4, *[{}] * 4)]
    assert {(r.status, r.reason_code) for r in bjax.monitor(history)[4:]} == {
        ("watch", "far_louder")
    }


def test_a_machine_that_was_damaged_from_the_first_is_not_stopped_once_mended():
    found = statuses(days(*[{"severity": 20}] * 4, *[{}] * 6))
    assert "stopped" not in found
    assert (found[0], found[-1]) == ("alarm", "ok")


def test_a_dead_sensor_is_not_a_stopped_machine():
    *sound, last = days({}, {}, {}, {})
    dead = bjax.monitor([*sound, replace(last, signal=0 * last.signal)])[-1]
    assert (dead.status, dead.reason_code, dead.kurtosis) == ("watch", "dead_sensor", None)


def test_a_change_of_unit_changes_nothing():
    history = days(*[{}] * 6)
    history[4:] = [replace(r, unit="m/s^2", signal=9.80665 * r.signal) for r in history[4:]]
    assert statuses(history)[3:] == ["ok"] * 3


def test_neighbours_watch_what_they_hear_even_after_its_repair():
    severities = [0] * 4 + [3] * 3 + [0] * 2
    history = [PUMP.record(d, p, severity=s) for d, s in enumerate(severities) for p in POINTS]
    results = bjax.monitor(history, marks=[("pump/DE", "repair", "2025-03-07 12:00")])
    assert [r.status for r in results[8::2]] == ["alarm"] * 3 + ["learning"] * 2
    assert {(r.status, r.hears) for r in results[9::2]} == {("watch", "pump/DE")}


def test_a_neighbour_with_a_fault_of_its_own_alarms():
    def day(number):
        damaged = number >= 4
        own = replace(PUMP.record(number, fault="inner", severity=1.5 * damaged), point="NDE")
        return PUMP.record(number, severity=4 * damaged), own

    points = bjax.monitor([r for number in range(6) for r in day(number)]).points
    assert {(p.status, p.looks_like) for p in points} == {("alarm", "outer"), ("alarm", "inner")}


def test_the_plant_now_knows_of_a_neighbour_that_was_measured_later():
    history = [PUMP.record(d, p, severity=4 * (d == 4)) for d in range(5) for p in POINTS]
    history[-2] = replace(history[-2], timestamp=history[-2].timestamp.replace(minute=5))
    found = bjax.monitor(history)
    assert found[-1].hears is None
    assert [(p.point, p.status) for p in found.points] == [("DE", "alarm"), ("NDE", "watch")]


def test_a_new_baseline_accepts_the_lines_that_a_repair_does_not():
    history = days(*[{"severity": 1}] * 8)
    for kind, status in (("repair", "alarm"), ("baseline", "watch")):
        assert statuses(history, marks=[("pump", kind, "2025-03-03")])[-1] == status


def test_limits_and_zones():
    history = days({}, {"unbalance": 10})
    velocity = bjax.monitor(history)[1].velocity_rms
    assert statuses(history, limits=[("all", "velocity", 0.9 * velocity)]) == ["learning", "alarm"]
    limits = [("all", "velocity", 0.1), ("PUMP/de", "velocity", 2 * velocity)]
    assert "alarm" not in statuses(history, limits=limits)
    zoned = bjax.monitor([replace(r, machine_class="medium-rigid") for r in history])[1]
    assert (zoned.status, zoned.reason_code) == ("alarm", "velocity_zone")


def test_a_models_verdict_stands_beside_the_status(model):
    recording = replace(bjax.simulate("inner", bearing=2, speed_rpm=1200), **vars_of(PUMP))
    [result] = bjax.monitor([recording], model=model)
    assert result.model_verdict == model.diagnose(recording).verdict == "inner"


def vars_of(machine):
    made = machine.record(0)
    return {"machine": made.machine, "point": made.point, "timestamp": made.timestamp}
