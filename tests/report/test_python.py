"""plot(), to_frame() and what a notebook shows."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import bjax
from bjax.report.run_page import write_run_page

MARKUP = "<a href=x>$y$</a>%{z}"
KNOWN = {"fs": 12_000, "rpm": 1500, "bearing": "6205", "jobs": 1}


@pytest.fixture
def folder(tmp_path):
    for fault in ("inner", "normal"):
        np.save(tmp_path / f"{fault}.npy", bjax.simulate(fault, seconds=1.5).signal[0])
    (tmp_path / "torn.npy").write_text("nothing")
    return tmp_path


@pytest.fixture(scope="module")
def evaluation(training):
    named = [replace(r, label=MARKUP) if r.label == "inner" else r for r in training]
    return bjax.evaluate(named[::2], DecisionTreeClassifier(), test=named[1::2], jobs=1)


def test_a_result_plots_shows_and_tabulates(results):
    result = replace(results[1], path=MARKUP)
    figure = result.plot()
    curve = figure.data[0]
    assert curve.x0 + curve.dx * np.argmax(curve.y) == pytest.approx(135.4, rel=0.02)
    assert [trace.name for trace in figure.data if trace.visible is True] == ["BPFI"]
    assert not set("<$%") & set(figure.layout.title.text)
    assert "&lt;a href" in result._repr_html_()
    assert result.to_frame().loc[0, "rms"] == result.rms
    assert pickle.loads(pickle.dumps(result)) == result
    assert "traces" not in result.to_dict()


def test_showing_results_does_not_use_them_up(folder):
    results = bjax.inspect_all(folder, **KNOWN)
    assert "1 inner, 1 normal, 1 error" in results._repr_html_()
    frame = results.to_frame()
    assert frame["verdict"].fillna("").tolist() == ["inner", "normal", ""]
    assert frame["error"].notna().tolist() == [False, False, True]
    assert [trace.name for trace in results.plot().data if trace.showlegend] == ["inner", "normal"]
    assert [result.path for result in results] == frame["path"].tolist()
    assert bjax.Results(list(results)).to_frame().equals(frame)


def test_half_used_results_make_no_short_table(folder):
    results = bjax.inspect_all(folder, **KNOWN)
    next(results)
    with pytest.raises(bjax.InputError, match="used up"):
        results.to_frame()
    assert len(list(results)) == 2


def test_a_result_of_a_batch_plots_from_its_file(model, folder):
    result = next(model.diagnose_all(folder / "inner.npy", **KNOWN))
    assert result.traces is None
    assert result.plot().layout.title.text.endswith("inner.npy: inner")
    assert result.to_frame().loc[0, "p_inner"] == result.probabilities["inner"]
    (folder / "normal.npy").replace(folder / "inner.npy")
    with pytest.raises(bjax.InputError, match="has changed"):
        result.plot()


def test_models_and_evaluations(model, evaluation):
    assert model.to_frame().set_index("label").loc["outer"].tolist() == ["outer", 4]
    assert model.plot().data[0].x == pytest.approx(
        [100 * score for score in model.provenance.training["learner"]["layer_accuracies"]]
    )
    assert "DecisionTreeClassifier" in evaluation.model._repr_html_()
    assert len(evaluation.model.plot().data) == 1
    assert evaluation.plot().data[0].x[0] == pytest.approx(100 * evaluation["accuracy"])
    assert "on the test data" in evaluation._repr_html_()
    assert MARKUP not in evaluation._repr_html_()


@pytest.mark.parametrize("phone", [False, True])
def test_the_page_of_a_run(open_page, drawn, evaluation, tmp_path, phone):
    provenance = evaluation.model.provenance
    run = {"data": "survey", "test": "later", "simulated": False, "model": "own"}
    run |= {"settings": provenance.settings | {"seed": 0}, "training": provenance.training}
    write_run_page(tmp_path / "report.html", evaluation | run)
    browser = open_page(tmp_path / "report.html", phone)
    text = browser.find_element("tag name", "body").text
    assert f"{evaluation['verdicts']['right']:.1%}\nof 6 verdicts right" in text
    for words in (MARKUP, "On the test data", "same views", "healthy", "1800rpm"):
        assert words in text
    confusion = drawn("figure:nth-child(2)")
    assert MARKUP in [tick.text for tick in confusion.find_elements("css selector", ".ytick")]
    assert not confusion.find_elements("css selector", "a[href], svg a")
