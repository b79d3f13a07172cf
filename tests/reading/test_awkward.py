"""Small files laid out as instruments write them, against their table of expected readings."""

import csv
import shlex

import numpy as np
import pytest

from bjax.errors import InputError


def outcome(load, folder, case):
    words = shlex.split(case["options"])
    options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    try:
        recording = load(folder / case["file"], **options)
    except InputError as error:
        return None if case["must"] != "read" else str(error)
    if case["must"] == "refuse":
        return "was read"
    units = [case["unit"] or recording.unit] + [None] * (case["must"] == "either")
    rms = float(np.std(recording.signal))
    found = (recording.fs, recording.n_samples, rms)
    expected = (float(case["fs"]), int(case["n_samples"]), float(case["rms"] or rms))
    if found != pytest.approx(expected, rel=0.001) or recording.unit not in units:
        return (*found, recording.unit)
    return None


def test_every_awkward_file_is_read_or_refused_as_expected(real_data, load):
    folder = real_data / "awkward"
    cases = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    outcomes = [(case["file"], outcome(load, folder, case)) for case in cases]
    assert cases
    assert [each for each in outcomes if each[1]] == []
