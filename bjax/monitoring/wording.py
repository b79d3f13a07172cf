"""The sentence for each status. No code branches on one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bjax.machine.faults import BEARING_FAULT, CAGE, INNER, LINE_NAMES, OUTER, ROLLING_ELEMENT
from bjax.monitoring.baseline import FEWEST_READINGS
from bjax.monitoring.judgement import MISALIGNMENT, UNBALANCE, WEAR, Cause, Rise

_SENTENCES = {
    Cause.WITHIN_LIMITS: "within the limits of its baseline",
    Cause.FEW_READINGS: f"reading {{count:.0f}} of the {FEWEST_READINGS} that make a baseline",
    Cause.NEW_CONDITIONS: "no baseline yet for this speed or set-up",
    Cause.STANDS_STILL: "nothing shows the shaft turning",
    Cause.FAR_QUIETER: "{db:.0f} dB below its baseline: stopped, or the sensor is off",
    Cause.RISE: "",
    Cause.FAULT_LINES: "fault lines at {hz:.1f} Hz stand {db:.0f} dB over the floor",
    Cause.OVER_LIMIT: "{name} is {value:.3g}, against your limit of {limit:g}",
    Cause.VELOCITY_ZONE: "velocity is {value:.1f} mm/s, in zone {zone}",
    Cause.COMMON_GAIN: "all bands changed alike, by {db:+.0f} dB: another load, sensor or gain",
    Cause.SLOW_GAIN: "all bands have crept up by {db:.0f} dB",
    Cause.SUDDEN_FALL: "some bands fell by up to {db:.0f} dB at once: a loose or swapped sensor, "
    "or maintenance",
    Cause.FAR_LOUDER: "{db:.0f} dB louder than all before, which was taken for a standstill",
    Cause.DEAD_SENSOR: "the signal is constant: a dead or disconnected sensor",
    Cause.NOT_YET_CLEARED: "lower now, but not yet for long enough",
    Cause.HEARS_NEIGHBOUR: "",
    Cause.MARKED: "not measured since the {kind} marked at {when}",
}
_LOOKS = {
    OUTER: "an outer race fault",
    INNER: "an inner race fault",
    ROLLING_ELEMENT: "a rolling element fault",
    CAGE: "a cage fault",
    BEARING_FAULT: "a bearing fault",
    UNBALANCE: "unbalance",
    MISALIGNMENT: "misalignment or looseness",
    WEAR: "wear or poor lubrication",
}
_TITLES = {
    "rms": "RMS",
    "high_rms": "RMS above 2 kHz",
    "broadband": "noise floor",
    "high_frequency": "floor above 2 kHz",
    "strongest_line": "strongest envelope line",
    **{f"{fault}_line": f"{name} line" for fault, name in LINE_NAMES.items()},
}
_PERIODS = {"a month": 30.0, "a week": 7.0, "a day": 1.0, "an hour": 1 / 24, "a minute": 1 / 1440}


def title(indicator: str) -> str:
    """What an analyst would call it."""
    if indicator.startswith("band_"):
        return "{}-{} Hz band".format(*indicator.split("_")[1:])
    return _TITLES.get(indicator, indicator)


def short_time(timestamp: str) -> str:
    """To the minute, and without a time of day if none was known."""
    return timestamp[:16].replace("T", " ").removesuffix(" 00:00")


def word_rate(db_per_day: float) -> str:
    """Over the shortest period in which it makes a decibel."""
    fits = (p for p, days in reversed(_PERIODS.items()) if abs(db_per_day) * days >= 1)
    period = next(fits, "a month")
    return f"{db_per_day * _PERIODS[period]:+.1f} dB {period}"


def word(
    cause: Cause,
    figures: Mapping[str, float | str],
    hears: str | None,
    rises: Sequence[Rise] = (),
    since: str | None = None,
    looks_like: str | None = None,
    names_channel: bool = False,
) -> str:
    """Why, what rose and by how much, since when, how fast, and what it looks like."""
    parts = [_SENTENCES[cause].format(**figures)]
    if hears:
        parts.append(f"hears {hears}")
    parts.append(
        ", ".join(
            f"{title(rise.indicator)} up {rise.rise_db:.0f} dB"
            + (f" in {'channel ' * rise.channel.isdigit()}{rise.channel}" if names_channel else "")
            for rise in rises
        )
    )
    if since:
        rate = rises[0].db_per_day if rises else None
        was = f"before that, {figures['was']} " if "was" in figures else ""
        parts.append(
            f"{was}since {short_time(since)}" + (f", at {word_rate(rate)}" if rate else "")
        )
    if looks_like:
        parts.append(f"looks like {_LOOKS[looks_like]}")
    return "; ".join(filter(None, parts))
