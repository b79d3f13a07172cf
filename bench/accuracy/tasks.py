"""The tasks: which recordings train, which 1-second clips test, and how answers are scored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

from bench.data import cwru_at_12_khz, data_folder, recordings
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources
from bjax.recordings.recording import Recording

FAULT_TYPES = ("inner", "outer", "rolling_element")


class Fold(NamedTuple):
    train: list[Recording]
    clips: list[Recording]


def cut_clips(whole: Iterable[Recording], every: float = 0.5) -> list[Recording]:
    return [
        r.excerpt(start, start + round(r.fs))
        for r in whole
        for start in range(0, r.n_samples - round(r.fs) + 1, round(every * r.fs))
    ]


def _hold_out(whole: Sequence[Recording], is_test: Callable[[Recording], bool]) -> Fold:
    return Fold([r for r in whole if not is_test(r)], cut_clips(filter(is_test, whole)))


def _under(whole: Iterable[Recording], *conditions: str) -> list[Recording]:
    return [r for r in whole if r.operating_condition in conditions]


def _both_ways(whole: Sequence[Recording], first: str, second: str) -> list[Fold]:
    pairs = [(first, second), (second, first)]
    return [Fold(_under(whole, train), cut_clips(_under(whole, test))) for train, test in pairs]


def by_type(whole: Iterable[Recording]) -> list[Recording]:
    """inner_007 becomes inner."""
    return [replace(r, label=r.label.rstrip("0123456789_")) for r in whole]


def _unseen_size(whole: Sequence[Recording], size: str, healthy_condition: str) -> Fold:
    return _hold_out(
        by_type(whole),
        lambda r: (
            r.operating_condition == healthy_condition
            if r.label == "normal"
            else r.bearing_id.endswith(size)
        ),
    )


def with_noise(recording: Recording, snr_db: float, rng: np.random.Generator) -> Recording:
    noise = rng.standard_normal(recording.signal.shape) * recording.signal.std()
    return replace(recording, signal=recording.signal + noise * 10 ** (-snr_db / 20))


def noise() -> list[Fold]:
    rng = np.random.default_rng(0)
    cuts = [(r, int(0.7 * r.n_samples)) for r in _under(cwru_at_12_khz(), "0hp")]
    tails = [with_noise(r.excerpt(cut, r.n_samples), -4, rng) for r, cut in cuts]
    return [Fold([r.excerpt(0, cut) for r, cut in cuts], cut_clips(tails, every=0.25))]


def load() -> list[Fold]:
    return _both_ways(cwru_at_12_khz(), "0hp", "3hp")


def size() -> list[Fold]:
    held = [("007", "0hp"), ("014", "3hp"), ("021", "0hp")]
    return [_unseen_size(cwru_at_12_khz(), *pair) for pair in held]


def speed() -> list[Fold]:
    return [
        _hold_out(recordings("hit"), lambda r, rpm=rpm: r.speed_rpm == rpm)
        for rpm in (600, 900, 1200)
    ]


def arc() -> list[Fold]:
    held = [("2", "600rpm"), ("5", "900rpm"), ("8", "1200rpm")]
    return [_unseen_size(recordings("hit"), *pair) for pair in held]


def far_speed() -> list[Fold]:
    return _both_ways(recordings("uestc"), "800rpm", "1400rpm")


def few() -> list[Fold]:
    hit = recordings("hit")
    train = [r.excerpt(0, round(2 * r.fs)) for r in _under(hit, "900rpm")]
    return [Fold(train, cut_clips(_under(hit, "600rpm", "1200rpm")))]


def machine() -> list[Fold]:
    cwru, hit, uestc = (
        [r for r in by_type(rig) if r.label in ("normal", "inner", "outer")]
        for rig in (cwru_at_12_khz(), recordings("hit"), recordings("uestc"))
    )
    return [Fold(cwru, cut_clips(hit)), Fold(hit, cut_clips(uestc))]


@cache
def _both_sensors() -> list[tuple[tuple[str, str, int], str, Recording]]:
    """((fault end, type, size), sensor, signal) for CWRU's 12 kHz faults of 7 to 21 mils."""
    index = pd.read_csv(data_folder() / "cwru/index.csv")
    index = index[
        (index.fs == 12_000)
        & index.size_mils.isin([7, 14, 21])
        & (index.or_position.isna() | index.or_position.isin([6, 3]))
    ]
    index = index.sort_values("or_position", ascending=False, kind="stable")
    index = index.drop_duplicates(["fault_end", "fault_type", "size_mils", "load_hp"])
    signals = []
    for row in index.itertuples():
        bearing = (row.fault_end, row.fault_type, row.size_mils)
        for sensor, model in (("DE", "6205"), ("FE", "6203")):
            path = data_folder() / "cwru" / row.path
            [source] = find_sources([path], Metadata.parse(row.fs, bearing=model, channel=sensor))
            near = sensor == row.fault_end
            recording = replace(
                source.load(),
                speed_rpm=row.speed_rpm,
                label=row.fault_type if near else "normal",
                bearing_id=str(bearing) if near else f"healthy {sensor}",
                operating_condition=f"{row.load_hp}hp",
            )
            signals.append((bearing, sensor, recording))
    return signals


def bearings(draws: int = 5) -> list[Fold]:
    """Unseen CWRU bearings, after Vieira et al.: one size of each end and type is held out."""
    rng = np.random.default_rng(0)
    folds = []
    for _ in range(draws):
        held = {
            (end, kind, rng.choice([7, 14, 21])) for end in ("DE", "FE") for kind in FAULT_TYPES
        }
        for trains_healthy in ("DE", "FE"):
            train, test = [], []
            for bearing, sensor, r in _both_sensors():
                if r.label != "normal" or (sensor == trains_healthy) != (bearing in held):
                    (test if bearing in held else train).append(r)
            folds.append(Fold(train, cut_clips(test, every=1.0)))
    return folds


def adi_speed(unit: str | None = None) -> list[Fold]:
    adi = [replace(r, unit=unit) for r in recordings("adi")]
    return [
        Fold(
            [r for r in adi if r.speed_rpm != rpm],
            cut_clips((r for r in adi if r.speed_rpm == rpm), every=1.0),
        )
        for rpm in sorted({r.speed_rpm for r in adi})
    ]


def adi_severity() -> list[Fold]:
    """Every state with a good bearing counts as healthy; each side has states of its own."""
    light, heavy = [], []
    for r in recordings("adi"):
        is_light = r.label.endswith("light") or r.label in ("normal", "unbalance_1", "unbalance_3")
        label = "normal" if r.bearing_id == "good" else r.label.rpartition("_")[0]
        (light if is_light else heavy).append(replace(r, label=label))
    return [Fold(light, cut_clips(heavy, every=1.0)), Fold(heavy, cut_clips(light, every=1.0))]


EIGHT_TASKS = {
    "noise": noise,
    "load": load,
    "size": size,
    "speed": speed,
    "arc": arc,
    "far-speed": far_speed,
    "few": few,
    "machine": machine,
}
TASKS = EIGHT_TASKS | {
    "adi-speed": adi_speed,
    "adi-speed-volts": partial(adi_speed, "V"),
    "adi-severity": adi_severity,
    "bearings": bearings,
}


def score(task: str, fold: Fold, labels: Sequence[str], probabilities: np.ndarray) -> float:
    """Macro-F1 of the best guesses, or for `bearings` macro-AUROC, of (clips, labels) chances."""
    truth = np.array([clip.label for clip in fold.clips])
    if task != "bearings":
        answers = np.array(labels)[probabilities.argmax(axis=1)]
        return f1_score(truth, answers, labels=np.unique(truth), average="macro")
    columns = dict(zip(labels, probabilities.T, strict=True))
    return float(np.mean([roc_auc_score(truth == kind, columns[kind]) for kind in FAULT_TYPES]))
