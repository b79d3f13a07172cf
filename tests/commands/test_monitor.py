import csv
import json

import numpy as np

from bjax.datasets.plant import Machine

KNOWN = ["--fs=12000", "--rpm=1480", "--bearing=6205", "--unit=g", "--jobs=1"]


def write(folder, day, name="pump", **story):
    path = folder / name / "DE" / f"2025-03-{day + 1:02}_0200.npy"
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, Machine(name).record(day, **story).signal[0])
    return path


def test_json_and_csv_have_a_row_an_input_and_a_failure_sets_the_status(bjax_command, tmp_path):
    paths = [write(tmp_path, day, "=1+1", severity=2 * (day == 1)) for day in (1, 0)]
    words = ["monitor", paths[0], tmp_path / "gone.npy", paths[1], *KNOWN]
    printed = bjax_command(*words, "--json", "--csv", tmp_path / "out.csv", status=1)
    later, failure, first = json.loads(printed.stdout)
    assert failure.keys() == {"path", "error"}
    assert (first["status"], first["verdict"]) == ("learning", "normal")
    expected = {"path": str(paths[0]), "machine": "=1+1", "point": "DE", "status": "alarm"}
    assert later.items() >= (expected | {"timestamp": "2025-03-02T02:00:00"}).items()
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(r["machine"], r["status"]) for r in rows[:2]] == [("'=1+1", "alarm"), ("", "")]
    bjax_command(*words, "--csv", tmp_path / "out.csv", status=1)


def test_the_terminal_has_the_worst_first_and_says_what_is_new(bjax_command, tmp_path):
    store = ["--store", tmp_path / "plant.db"]
    for day in range(4):
        write(tmp_path, day, "fan"), write(tmp_path, day)
    assert "times from the file name" in bjax_command("monitor", tmp_path, *store, *KNOWN).stdout
    write(tmp_path, 4, severity=2)
    tonight = bjax_command("monitor", tmp_path, *store, *KNOWN).stdout
    _, worst, other, *_ = map(str.split, tonight.splitlines())
    assert (worst[:4], other[:3]) == (
        ["pump/DE", "alarm", "was", "ok"],
        ["fan/DE", "ok", "2025-03-04"],
    )
    assert bjax_command("monitor", *store).stdout == tonight
    assert "none changed" in bjax_command("monitor", tmp_path, *store, *KNOWN).stdout
    marked = bjax_command("monitor", *store, "--mark", "pump", "repair", "2025-03-06", "--json")
    assert [point["status"] for point in json.loads(marked.stdout)] == ["learning", "ok"]


def test_mistakes_get_a_message(bjax_command, tmp_path):
    path, store = write(tmp_path, 0), tmp_path / "plant.db"
    assert "--store" in bjax_command("monitor", "--store", store, status=1).stderr
    assert (
        "its own"
        in bjax_command("monitor", path, "--store", store, "--csv", store, status=2).stderr
    )
    assert "velocity" in bjax_command("monitor", path, "--limit", "all", "x", "1", status=1).stderr
    assert not store.exists()
