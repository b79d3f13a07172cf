import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from bjax.commands import main
from bjax.diagnosis.results import Diagnosis

KNOWN = ["--fs", 12_000, "--rpm", 1200, "--bearing", "6205"]


def test_a_bad_file_does_not_stop_the_batch(bjax_command, model_path, survey, tmp_path):
    (tmp_path / "page.mat").write_text("<html>404</html>")
    good = survey.parent / "outer/8.npy"
    inputs = [good, tmp_path / "page.mat", tmp_path / "absent.wav", good]
    for command, keys in [
        (["diagnose", model_path], {"confidence", "probabilities"}),
        (["inspect"], {"fs", "n_samples", "channel", "rms", "scores"}),
    ]:
        answers = json.loads(bjax_command(*command, *inputs, *KNOWN, "--json", status=1).stdout)
        assert [a["path"] for a in answers] == list(map(str, inputs))
        assert [a.get("verdict") for a in answers] == ["outer", None, None, "outer"]
        assert answers[1].keys() == {"path", "error"}
        assert keys <= answers[0].keys()
        assert answers[3]["warnings"] == [f"the same signal as {good}"]


def test_the_worst_come_first_in_the_terminal(bjax_command, model_path, survey):
    rows = bjax_command("diagnose", model_path, survey).stdout.splitlines()[2:14]
    assert [row.split()[1] == "normal" for row in rows] == 8 * [False] + 4 * [True]


def test_labels_are_scored_beside_the_results(bjax_command, model_path, survey):
    assert "Verdicts on 12 recordings" in bjax_command("diagnose", model_path, survey).stdout
    ended = bjax_command("diagnose", model_path, survey, "--json")
    assert ("Verdicts on 12" in ended.stderr, len(json.loads(ended.stdout))) == (True, 12)


def test_a_missing_rate_is_never_guessed(bjax_command, survey):
    assert "--fs" in bjax_command("inspect", survey.parent / "outer/8.npy", status=1).stderr


def test_names_stay_text_in_a_spreadsheet(bjax_command, model_path, survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(survey.parent / "outer/8.npy", "=1+1,é.npy")
    bjax_command("diagnose", model_path, "=1+1,é.npy", *KNOWN, "--csv", "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["path"], row["verdict"]) == ("'=1+1,é.npy", "outer")
    assert row["model"].startswith("wdbm-")


@pytest.mark.parametrize("option", ["--csv", "--report"])
def test_only_an_earlier_result_is_replaced(bjax_command, survey, tmp_path, option):
    (tmp_path / "data.csv").write_text("1\n2\n")
    bjax_command("inspect", survey, option, tmp_path / "data.csv", status=1)
    assert (tmp_path / "data.csv").read_text() == "1\n2\n"
    for _ in range(2):
        bjax_command("inspect", survey, option, tmp_path / "result")


def test_commands_import_only_what_they_need(model_path, survey):
    def imported(*words):
        start = "from bjax.commands import main; main()"
        command = [sys.executable, "-X", "importtime", "-c", start, *words]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return {line.split("|")[-1].strip() for line in lines.splitlines()}

    assert "numpy" not in imported("--help")
    assert imported("diagnose", model_path, survey) & {"numba", "jax", "sklearn"} == {"numba"}


def test_the_manual_names_every_command_and_key():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    named = set(re.findall(r"`([\w-]+)", manual))
    assert {*main.commands, *(field.name for field in fields(Diagnosis) if field.repr)} <= named
