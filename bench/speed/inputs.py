"""Simulated inputs of a given size, written to a folder."""

from dataclasses import replace
from pathlib import Path

import h5py
import nptdms
import numpy as np
import pandas as pd
import pyuff
import scipy.io
import soundfile

import bjax

FS = 12_000


def signal(seconds: float, fs: int = FS) -> np.ndarray:
    minute = bjax.simulate("outer", seconds=min(seconds, 60), fs=fs, bearing=7).signal[0]
    return np.resize(minute, round(seconds * fs))


def wav(folder: Path, seconds: float, fs: int = FS) -> Path:
    path = folder / f"{seconds}s.wav"
    soundfile.write(path, signal(seconds, fs), fs, "FLOAT")
    return path


def fleet(folder: Path, files: int, seconds: float) -> Path:
    (home := folder / f"{files}x{seconds}s").mkdir()
    samples = signal(seconds + files / 1000)
    for i in range(files):
        soundfile.write(home / f"{i}.wav", samples[12 * i :][: round(seconds * FS)], FS, "FLOAT")
    return home


def survey(classes: int, seconds: float) -> list[bjax.Recording]:
    """Three bearings a class, at two speeds."""
    faults = [("normal", "inner", "outer", "rolling_element")[i % 4] for i in range(classes)]
    recordings = bjax.simulated_recordings(faults, seconds=seconds)
    return [replace(r, label=f"{r.label} {i // 6}") for i, r in enumerate(recordings)]


def _hdf5(path: Path, x: np.ndarray) -> None:
    with h5py.File(path, "w") as file:
        file["x"] = x


def _tdms(path: Path, x: np.ndarray) -> None:
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment([nptdms.ChannelObject("group", "x", x)])


def _uff(path: Path, x: np.ndarray) -> None:
    places = {"rsp_node": 1, "rsp_dir": 1, "ref_node": 1, "ref_dir": 1}
    kinds = {"orddenom_spec_data_type": 0, "abscissa_spec_data_type": 17, "abscissa_spacing": 1}
    record = {"type": 58, "func_type": 1, "binary": 0, "data": x, "x": np.arange(len(x)) / FS}
    pyuff.UFF(str(path)).write_sets(record | places | kinds, "overwrite")


def _table(x: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"time_s": np.arange(len(x)) / FS, "x": x})


WRITERS = {
    "csv": lambda path, x: _table(x).to_csv(path, index=False),
    "txt": lambda path, x: _table(x).to_csv(path, index=False, sep=";", decimal=","),
    "xlsx": lambda path, x: _table(x).to_excel(path, index=False),
    "parquet": lambda path, x: _table(x).to_parquet(path),
    "mat": lambda path, x: scipy.io.savemat(path, {"x": x}, do_compression=True),
    "npy": np.save,
    "npz": np.savez,
    "h5": _hdf5,
    "wav": lambda path, x: soundfile.write(path, x, FS),
    "flac": lambda path, x: soundfile.write(path, x, FS),
    "tdms": _tdms,
    "uff": _uff,
}
