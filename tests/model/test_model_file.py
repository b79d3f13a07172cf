import copy
import json
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bjax
from bjax.storage.archive import read_archive, write_archive

RELEASED = Path(__file__).parent / "released"
NEW = bjax.simulate("inner", seconds=1, seed=9)
fuzz = settings(
    max_examples=int(os.environ.get("BJAX_FUZZ", 150)),
    deadline=None,
    derandomize=True,
    database=None,
)


def probe():
    """A signal that no change to the simulator or to NumPy's generators can alter."""
    n = np.arange(24_000)
    noise = np.modf(np.sin(n * 12.9898) * 43758.5453)[0]
    since_impact = n % 134
    return noise + 2.5 * np.exp(-since_impact / 12) * np.sin(0.85 * since_impact)


@pytest.mark.parametrize("fixture", ["model", "relm_model"])
def test_a_saved_model_answers_as_it_did_in_memory(request, fixture, tmp_path):
    model = request.getfixturevalue(fixture)
    model.save(tmp_path / "m.bjax")
    assert bjax.load_model(tmp_path / "m.bjax").diagnose(NEW) == model.diagnose(NEW)


@pytest.mark.parametrize("name", ["v1-wdbm", "v1-relm"])
def test_released_models_still_give_their_answers(name):
    expected = json.loads((RELEASED / "answers.json").read_text())[name]
    model = bjax.load_model(RELEASED / f"{name}.bjax")
    for rpm, probabilities in zip((1500, None), expected, strict=True):
        result = model.diagnose(probe(), fs=12_000, rpm=rpm, bearing="6205")
        assert result.probabilities == pytest.approx(probabilities, abs=0.01)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    meta, arrays = read_archive(RELEASED / "v1-wdbm.bjax")
    write_archive(tmp_path / "m.bjax", meta | {"version": 2}, arrays)
    with pytest.raises(bjax.InputError, match="upgrade bjax"):
        bjax.load_model(tmp_path / "m.bjax")


def refused_or_usable(path, meta, arrays):
    write_archive(path, meta, arrays)
    with suppress(bjax.InputError):
        result = bjax.load_model(path).diagnose(NEW)
        assert sum(result.probabilities.values()) == pytest.approx(1)


odd_values = st.sampled_from(
    [None, True, -1, 0, 1, 3, 1e-300, 1e300, 2**70, float("nan"), "", "x", [], [1], {}, {"a": 1}]
)


@fuzz
@given(st.data())
def test_any_value_in_the_header_is_refused_or_works(tmp_path_factory, data):
    meta, arrays = read_archive(RELEASED / "v1-wdbm.bjax")
    holder = data.draw(st.sampled_from([meta, meta["framing"], meta["fault_types"]]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = copy.copy(data.draw(odd_values))
    refused_or_usable(tmp_path_factory.getbasetemp() / "header.bjax", meta, arrays)


@fuzz
@given(st.data())
def test_any_damage_to_an_array_is_refused_or_works(tmp_path_factory, data):
    meta, arrays = read_archive(RELEASED / "v1-wdbm.bjax")
    name = data.draw(st.sampled_from(sorted(arrays)))
    array = arrays.pop(name)
    poked = array.astype(np.result_type(array, np.int64))
    if poked.size:
        value = data.draw(st.sampled_from([-(2**31), -7, -1, 0, 1, 300, 2**31 - 1]))
        poked.flat[data.draw(st.integers(0, poked.size - 1))] = value
    flat = array.ravel()
    choices = [None, poked, poked, poked, flat[1:], flat[:0], array[None], array.T, array * np.nan]
    if (damaged := choices[data.draw(st.integers(0, len(choices) - 1))]) is not None:
        arrays[name] = damaged
    refused_or_usable(tmp_path_factory.getbasetemp() / "array.bjax", meta, arrays)
