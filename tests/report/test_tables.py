"""The terminal's table and the CSV file."""

import csv
import re
from dataclasses import replace

import pytest
from rich.cells import cell_len

from bjax.report.names import short_names
from bjax.report.spreadsheet import rows_to
from bjax.report.summary import Summary
from bjax.report.table import Row, Table
from bjax.report.verdict_table import print_verdicts

GREEN, YELLOW = "\x1b[32m", "\x1b[33m"


@pytest.fixture
def survey(results):
    """A sound bearing on a shaking machine, and two faults in two channels at a corrected speed."""
    normal, inner, outer = results
    findings = [
        replace(inner.findings[0], channel="DE"),
        replace(outer.findings[0], channel="FE"),
        replace(inner.findings[0], channel="FE", kind="unbalance_like"),
    ]
    where = {"machine": "=pump 7", "point": "motor", "timestamp": "2026-03-01T08:30:00"}
    name = "site/north/hall/line 2/泵_drive_end_2026-03-01_08-30.wav"
    return [
        replace(normal, velocity_rms=9.0, zone="D"),
        replace(inner, path=name, findings=findings, channel="DE", stated_rpm=1800.0, **where),
    ]


def printed(results, capsys, monkeypatch, width=None):
    if width:
        monkeypatch.setenv("TTY_COMPATIBLE", "1")
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.delenv("NO_COLOR", raising=False)
    print_verdicts(list(map(Summary.of, results)))
    return capsys.readouterr().out


def test_a_program_gets_whole_rows(survey, capsys, monkeypatch):
    _, _, faulty, sound, *_ = printed(survey, capsys, monkeypatch).splitlines()
    assert faulty.startswith(survey[1].path)
    assert re.search(r"inner 13\d.\d Hz, \d+ dB \(DE\); outer .* \(FE\); unbalance-like 1x", faulty)
    for text in ("1500 signal", "=pump 7", "2026-03-01 08:30"):
        assert text in faulty
    assert re.search(r" D +high velocity", sound)


@pytest.mark.parametrize("width", [80, 100, 120])
def test_a_terminal_keeps_every_fault_within_its_width(survey, capsys, monkeypatch, width):
    out = printed(survey, capsys, monkeypatch, width)
    table = re.sub(r"\x1b\[[\d;]*m", "", out).split("\n\n")[0]
    assert max(map(cell_len, table.splitlines())) <= width
    for text in ("(DE)", "(FE)", "1500 signal", "high velocity", "zone"):
        assert text in table


def test_rows_of_one_file_keep_their_channels(survey, capsys, monkeypatch):
    rows = [replace(survey[0], channel=name, warnings=["clips"]) for name in ("left", "right")]
    table, remarks = printed([*rows, survey[1]], capsys, monkeypatch, 80).split("\n\n")
    assert re.search("left.*right", table, re.S)
    assert "normal.wav (left), normal.wav (right): clips" in remarks


def test_a_high_level_is_never_green(survey, results, capsys, monkeypatch):
    assert f"{GREEN}normal" in printed(results[:1], capsys, monkeypatch, 80)
    assert f"{YELLOW}normal" in printed(survey[:1], capsys, monkeypatch, 80)


def test_the_spreadsheet_keeps_its_columns_and_adds_the_findings(survey, tmp_path):
    with rows_to(tmp_path / "out.csv", ()) as add:
        for result in survey:
            add(result)
    sound, faulty = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert ",".join(faulty).startswith(
        "path,verdict,outer_db,inner_db,rolling_element_db,cage_db,fs,n_samples,channel,speed_rpm,"
        "unit,rms,peak,crest_factor,kurtosis,velocity_rms,reason,warnings,error,"
    )
    assert faulty["faults"] == "DE: inner; FE: outer"
    assert faulty["findings"].endswith("unbalance-like 1x (FE)")
    assert (faulty["machine"], faulty["speed_source"]) == ("'=pump 7", "signal")
    assert (sound["concern"], sound["zone"], sound["reason_code"]) == ("1", "D", "nothing_found")


def test_short_names_still_tell_recordings_apart():
    paths = ["/d/a/x/1.wav", "/d/b/x/1.wav", "/d/b/deep/y/1.wav", "/d/2.wav"]
    folder, names = short_names(paths)
    assert (folder, list(names.values())) == (
        "/d",
        ["a/x/1.wav", "b/x/1.wav", "…/y/1.wav", "2.wav"],
    )


def test_a_table_counts_the_rows_that_do_not_fit():
    table = Table.of((Row({"name": "é" * 40}, (f"note {n}", "same")) for n in range(100)), 2000)
    assert len(table.rows) + table.left_out == 100
    assert 1500 < len("".join(table.rows + table.notes).encode()) <= 2000
