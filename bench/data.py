"""The real recordings that the benchmarks run on, found through BJAX_DATA."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from scipy.signal import resample_poly

from bjax.datasets.loading import load_recordings
from bjax.recordings.recording import Recording


def data_folder() -> Path:
    if "BJAX_DATA" not in os.environ:
        raise SystemExit(
            "Set BJAX_DATA to the folder of recordings; docs/benchmarks.md lists them."
        )
    return Path(os.environ["BJAX_DATA"])


@cache
def recordings(name: str, manifest: str = "manifest.csv") -> list[Recording]:
    return load_recordings(data_folder() / name / manifest)


@cache
def cwru_at_12_khz() -> list[Recording]:
    """The ten drive-end classes, with the healthy records decimated from 48 kHz."""
    return [
        replace(r, signal=resample_poly(r.signal, 12_000, round(r.fs), axis=1), fs=12_000.0)
        for r in recordings("cwru")
    ]
