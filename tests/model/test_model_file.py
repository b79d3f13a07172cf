import copy
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bjax
from bjax.model.healthy import HealthyLine, HealthySigns
from bjax.storage.archive import read_archive, write_archive

RELEASED = Path(__file__).parent / "released"
NEW = bjax.simulate("inner", seconds=1, seed=9)
fuzz = settings(
    max_examples=int(os.environ.get("BJAX_FUZZ", 150)),
    deadline=None,
    derandomize=True,
    database=None,
)


@pytest.mark.parametrize("fixture", ["model", "relm_model"])
def test_a_saved_model_answers_as_it_did_in_memory(request, fixture, tmp_path):
    model = request.getfixturevalue(fixture)
    model.save(tmp_path / "m.bjax")
    assert bjax.load_model(tmp_path / "m.bjax").diagnose(NEW) == model.diagnose(NEW)


@pytest.mark.parametrize("newer", [{"version": 3}, {"views_version": 3}])
def test_a_newer_model_asks_for_an_upgrade(tmp_path, newer):
    meta, arrays = read_archive(RELEASED / "v2-wdbm.bjax")
    write_archive(tmp_path / "m.bjax", meta | newer, arrays)
    with pytest.raises(bjax.InputError, match="upgrade bjax"):
        bjax.load_model(tmp_path / "m.bjax")


def test_the_identity_covers_all_that_a_verdict_depends_on(model, tmp_path):
    known = HealthySigns((HealthyLine(90.0, 3.6, 0.2),))
    changed = replace(model, classifier=replace(model.classifier, healthy=known))
    retyped = replace(model, fault_types=model.fault_types | {"inner": ["outer"]})
    assert len({model.identity, changed.identity, retyped.identity}) == 3
    changed.save(tmp_path / "m.bjax")
    loaded = bjax.load_model(tmp_path / "m.bjax")
    assert (loaded.identity, loaded.classifier.healthy) == (changed.identity, known)


def test_a_model_computes_with_the_constants_that_it_carries(tmp_path):
    meta, arrays = read_archive(RELEASED / "v2-wdbm.bjax")
    before = bjax.load_model(RELEASED / "v2-wdbm.bjax").diagnose(NEW).probabilities
    meta["framing"]["demodulation"]["log_offset"] = 5.0
    write_archive(tmp_path / "m.bjax", meta, arrays)
    assert bjax.load_model(tmp_path / "m.bjax").diagnose(NEW).probabilities != before


def refused_or_usable(path, meta, arrays):
    write_archive(path, meta, arrays)
    with suppress(bjax.InputError):
        result = bjax.load_model(path).diagnose(NEW)
        assert sum(result.probabilities.values()) == pytest.approx(1)


each_format = st.sampled_from([RELEASED / "v1-wdbm.bjax", RELEASED / "v2-wdbm.bjax"])
odd_values = st.sampled_from(
    [None, True, -1, 0, 1, 3, 1e-300, 1e300, 2**70, float("nan"), "", "x", [], [1], {}, {"a": 1}]
)


@fuzz
@given(st.data())
def test_any_value_in_the_header_is_refused_or_works(tmp_path_factory, data):
    meta, arrays = read_archive(data.draw(each_format))
    newer = [meta["healthy"], meta["framing"]["demodulation"]] if meta["version"] > 1 else []
    holder = data.draw(st.sampled_from([meta, meta["framing"], meta["fault_types"], *newer]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = copy.copy(data.draw(odd_values))
    refused_or_usable(tmp_path_factory.getbasetemp() / "header.bjax", meta, arrays)


@fuzz
@given(st.data())
def test_any_damage_to_an_array_is_refused_or_works(tmp_path_factory, data):
    meta, arrays = read_archive(data.draw(each_format))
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
