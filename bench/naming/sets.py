"""The real recordings that verdicts are scored on, each labelled with its true fault."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.signal import resample_poly

from bench.data import cwru_at_12_khz, data_folder, recordings
from bjax.machine.faults import FAULTS, INNER, NORMAL, OUTER
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources
from bjax.recordings.recording import Recording


def _by_fault(whole: list[Recording]) -> list[Recording]:
    """Every state with a good bearing counts as healthy."""
    return [
        replace(r, label=next((f for f in FAULTS if r.label.startswith(f)), NORMAL)) for r in whole
    ]


def cwru(selection: str) -> list[Recording]:
    found = []
    for row in pd.read_csv(data_folder() / "cwru/index.csv").query(selection).itertuples():
        model = {"DE": "6205", "FE": "6203"}[row.fault_end]
        stated = Metadata.parse(fs=row.fs, rpm=row.speed_rpm, bearing=model, channel=row.fault_end)
        [source] = find_sources(data_folder() / "cwru" / row.path, stated)
        found.append(replace(source.load(), label=row.fault_type))
    return found


def _history(name: str, selection: str, fault: str) -> list[Recording]:
    manifest = data_folder() / name / "manifest.csv"
    rows, sources = pd.read_csv(manifest), find_sources(manifest, Metadata())
    return [
        replace(sources[row.Index].load(), label=fault if row.truth == "damaged" else NORMAL)
        for row in rows.query(selection).itertuples()
    ]


def planet_bearing() -> Recording:
    """The file states its own rate, speed and fault orders."""
    [source] = find_sources(data_folder() / "turbine/PlanetBearing.mat", Metadata())
    return source.load()


_SETS = {
    "CWRU drive end": lambda: [
        *cwru("diagnosable == 'yes'"),
        *(r for r in cwru_at_12_khz() if r.label == NORMAL),
    ],
    "CWRU fan end": lambda: cwru("fault_end == 'FE'"),
    "HIT": lambda: _by_fault(recordings("hit")),
    "ADI": lambda: _by_fault(recordings("adi")),
    "IMS": lambda: _history("ims", "snapshot % 30 == 0 and truth in ['damaged', 'healthy']", OUTER),
    "Turbine": lambda: _history("turbine", "truth == 'damaged'", INNER),
    "UESTC": lambda: recordings("uestc"),
    "CWRU, not diagnosable": lambda: cwru("diagnosable in ['partly', 'no']"),
    "Gearbox": lambda: _by_fault(recordings("gearbox")),
}
NAMING_SETS = tuple(_SETS)[:-2]
OTHER_SETS = tuple(_SETS)[-2:]


@cache
def labelled(name: str) -> list[Recording]:
    return _SETS[name]()


def played_back(recording: Recording, rates: Callable[[np.ndarray], np.ndarray]) -> Recording:
    """Its first 4 s at a changing rate of mean 1. `rates` maps 0 to 1 along it to the rate."""
    first = recording.excerpt(0, round(4 * recording.fs))
    steps = rates(np.linspace(0, 1, first.n_samples))
    fine = resample_poly(first.signal, 8, 1, axis=1)
    places = 8 * (np.cumsum(steps) - steps[0]) / steps.mean()
    return replace(first, signal=[np.interp(places, np.arange(len(x)), x) for x in fine])
