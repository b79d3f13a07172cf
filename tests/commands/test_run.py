import csv
import json
import re
from unittest.mock import Mock

import numpy as np
import pytest

import bjax
from bjax.commands.run_folder import claimed_folder
from bjax.datasets import loading
from bjax.training import intake


@pytest.mark.parametrize("method", ["wdbm", "relm"])
def test_a_run_evaluates_and_leaves_a_model(bjax_command, survey, quick, tmp_path, method):
    printed = bjax_command(f"run-{method}", survey, "--out", tmp_path, *quick[method]).output
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "model.bjax",
        "metrics.json",
        "predictions.csv",
        "report.html",
    }
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["split"] == "bearing"
    assert 0.8 < metrics["macro_f1"] <= 1
    assert "Confusion matrix" in printed
    assert ("Device: " in printed) == (method == "relm")
    answers = json.loads(bjax_command("diagnose", tmp_path, survey, "--json").stdout)
    assert [a["verdict"] for a in answers] == 4 * ["normal"] + 4 * ["inner"] + 4 * ["outer"]
    assert {a["model"] for a in answers} == {metrics["model"]}


def test_simulated_data_and_a_leaky_split_are_labelled_so(bjax_command, quick, tmp_path):
    options = ["--split", "random", "--folds", 1, "--set", "augment=false", *quick["wdbm"]]
    printed = bjax_command("run-wdbm", "--out", tmp_path, *options).output
    for text in (printed, (tmp_path / "report.html").read_text()):
        assert "SIMULATED" in text
        assert "LEAKY" in text


def test_an_earlier_run_is_not_overwritten_unasked(bjax_command, survey, quick, tmp_path):
    (tmp_path / "model.bjax").write_text("precious")
    command = ["run-wdbm", survey, "--out", tmp_path, "--split", "none", *quick["wdbm"]]
    assert "--force" in bjax_command(*command, status=1).stderr
    assert (tmp_path / "model.bjax").read_text() == "precious"
    (tmp_path / "predictions.csv").write_text("of the earlier model")
    bjax_command(*command, "--force")
    assert not (tmp_path / "predictions.csv").exists()
    assert (tmp_path / "model.bjax").read_bytes().startswith(b"PK")


def test_an_unwritable_folder_is_found_before_the_data_is_read(bjax_command, survey):
    result = bjax_command("run-wdbm", "missing.csv", "--out", survey / "below", status=1)
    assert str(survey) in result.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("tres=3", "no setting 'tres'"),
        ("trees=many", "Expected `int`"),
        ("overlap=1", "overlap is 1"),
    ],
)
def test_a_bad_setting_gets_one_line(bjax_command, tmp_path, setting, cause):
    line = bjax_command("run-wdbm", "--out", tmp_path, "--set", setting, status=1).stderr
    assert cause in line
    assert line.count("\n") == 1


def test_the_papers_figure_on_cwru_with_no_sample_shared(bjax_command, real_data, tmp_path):
    manifest = real_data / "cwru/manifest.csv"
    bjax_command("run-wdbm", manifest, "--split", "time", "--folds", 1, "--out", tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text())["accuracy"] >= 0.9935


def test_the_papers_figure_with_its_own_preset_and_split(real_data):
    manifest = real_data / "cwru/manifest_paper.csv"
    assert bjax.evaluate(manifest, preset="paper", split="random", folds=1)["accuracy"] >= 0.9935


def test_a_run_on_test_data_keeps_users_text_as_text(bjax_command, survey, quick, tmp_path):
    rows = ["path,label,fs,speed_rpm,bearing_model,bearing_id"]
    for i, fault in enumerate(("normal", "outer")):
        np.save(tmp_path / f"{i}.npy", bjax.simulate(fault, bearing=20 + i, seconds=1).signal[0])
        rows.append(f"{i}.npy,{fault},12000,1500,6205,=pümp{i}")
    (tmp_path / "test.csv").write_text("\n".join(rows), encoding="utf-8")
    command = ["run-wdbm", survey, "--out", tmp_path / "run", *quick["wdbm"], "--force", "--test"]
    printed = bjax_command(*command, tmp_path / "test.csv").output
    assert "Verdicts on 2 recordings" in printed
    assert re.search(r"normal +healthy +its words", printed)
    with open(tmp_path / "run/predictions.csv", encoding="utf-8-sig") as file:
        assert [row["bearing_id"] for row in csv.DictReader(file)] == ["'=pümp0", "'=pümp1"]
    assert "shares its signal" in bjax_command(*command, survey, status=1).stderr


def test_a_run_looks_for_duplicate_signals_once(bjax_command, survey, quick, tmp_path, monkeypatch):
    searches = Mock(wraps=intake.signal_groups)
    for module in (intake, loading):
        monkeypatch.setattr(module, "signal_groups", searches)
    bjax_command("run-wdbm", survey, "--out", tmp_path, "--folds", 1, *quick["wdbm"])
    assert searches.call_count == 1


def test_a_run_keeps_out_of_a_folder_in_use(bjax_command, survey, quick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["run-wdbm", survey, "--split", "none", *quick["wdbm"]]
    with claimed_folder(None, "wdbm", force=False) as busy:
        assert "Another run" in bjax_command(*command, "--out", busy, "--force", status=1).stderr
        bjax_command(*command)
    assert [path.parent.name for path in tmp_path.glob("runs/*/model.bjax")] == ["wdbm-2"]
