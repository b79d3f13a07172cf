"""Redirections, closed pipes and signals, which only a real process meets."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bjax.diagnosis.batch import Failure, each_source
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources


def command(*words, first=""):
    script = f"{first}\nfrom bjax.commands import main; main()"
    return [sys.executable, "-c", script, *map(str, words)]


@pytest.fixture
def inspect(survey):
    return ["inspect", survey.parent / "outer/8.npy", "--fs", 12_000]


def test_rows_on_standard_output_are_added_to_a_log(inspect, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("earlier\n")
    with log.open("a") as output:
        subprocess.run(command(*inspect, "--csv", "/dev/stdout"), stdout=output, check=True)
    earlier, header, row = log.read_text().splitlines()
    assert (earlier, "path," in header, "8.npy," in row) == ("earlier", True, True)


def test_a_closed_pipe_costs_no_file(inspect, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = [*inspect, "--json", "--csv", tmp_path / "r.csv", "--report", tmp_path / "r.html"]
    subprocess.run(command(*words), stdout=writer, stderr=writer, check=True)
    os.close(writer)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.csv", "r.html"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Linux only")
def test_a_full_disk_on_standard_output_is_a_plain_error():
    with open("/dev/full", "w") as full:
        ended = subprocess.run(command("--help"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert ended.stderr == "Error: cannot write to standard output (No space left on device)\n"


def test_sigterm_leaves_no_draft(inspect, tmp_path):
    stop = (
        "import os, bjax.reading.source as s; s.Source.load = lambda *_: os.kill(os.getpid(), 15)"
    )
    ended = subprocess.run(command(*inspect, "--csv", tmp_path / "r.csv", first=stop))
    assert (ended.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])


WITHOUT_JAX = """
import sys
class Missing:
    def find_spec(name, *_):
        if name in ("jax", "flax", "optax"):
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Missing)
"""


def test_relm_without_jax_says_so(survey, tmp_path):
    words = command("run-relm", survey, "--out", tmp_path, first=WITHOUT_JAX)
    assert (
        "Error: Training RELM needs JAX"
        in subprocess.run(words, capture_output=True, text=True).stderr
    )


def test_two_outputs_cannot_share_a_file(bjax_command, inspect, tmp_path):
    outputs = ["--csv", tmp_path / "r", "--report", tmp_path / "x/../r"]
    assert "--csv and --report" in bjax_command(*inspect, *outputs, status=1).stderr


def test_errors_name_flags_and_show_control_characters(bjax_command, inspect):
    assert "--jobs cannot be 0" in bjax_command(*inspect, "--jobs", 0, status=1).stderr
    for words in (["diagnose", "\x1b]0;x\x07", "a.wav"], ["inspect", "\x1b]0;x\x07.wav"]):
        assert r"\x1b]0;x\x07" in bjax_command(*words, status=1).stderr


def test_no_exception_ends_a_batch(survey):
    sources = find_sources(survey, Metadata())

    def work(recording, jobs):
        return 1 / (recording.path != sources[1].path)

    first, failed, *others = each_source(work, sources, jobs=2)
    assert isinstance(failed, Failure)
    assert "ZeroDivisionError" in failed.error
    assert [first, *others] == [1] * (len(sources) - 1)
