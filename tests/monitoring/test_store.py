"""The store gives what one run over all the files would, whatever happens on the way."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import bjax
from bjax.monitoring import history, intake, judging
from bjax.monitoring.store import Store
from bjax.monitoring.tracker import Tracker

KNOWN = {"fs": 12_000, "rpm": 1480, "bearing": "6205", "unit": "g", "jobs": 1}


@pytest.fixture
def files(plant, tmp_path):
    """A copy of the failing pump's last nine days, in order of time."""
    shutil.copytree(plant.parent / "pump 1", tmp_path / "pump 1")
    return sorted(tmp_path.glob("*/*/*.npy"), key=lambda path: (path.name, path))[6:]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "plant.db"


def said(results):
    return sorted((r.timestamp, r.point, r.status, r.reason) for r in results)


def stored(store):
    found = bjax.monitor(store=store)
    return said(status for point in found.points for status in found.trend(point.name).statuses)


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def test_night_by_night_is_as_all_at_once_and_judges_only_what_is_new(files, store, monkeypatch):
    whole = said(bjax.monitor(files, **KNOWN))
    assert {status for _, _, status, _ in whole} == {"learning", "ok", "watch", "alarm"}
    judged = counting(monkeypatch, Tracker, "judge")
    nights = [files[at : at + 2] for at in range(0, len(files), 2)]
    assert said(r for night in nights for r in bjax.monitor(night, store=store, **KNOWN)) == whole
    assert len(judged) == len(files)


def test_late_files_take_their_place_in_time(files, store):
    for some in np.array_split(np.random.default_rng(0).permutation(files), 4):
        bjax.monitor(some, store=store, **KNOWN)
    assert said(bjax.monitor(files, store=store, **KNOWN)) == said(bjax.monitor(files, **KNOWN))


def test_files_are_read_once_and_may_be_archived(files, store, tmp_path, monkeypatch):
    first = bjax.monitor(files, store=store, **KNOWN)
    measured = counting(monkeypatch, intake, "measure")
    shutil.copytree(tmp_path / "pump 1", tmp_path / "archive" / "pump 1")
    files[0].unlink()
    again = bjax.monitor(files, store=store, **KNOWN)
    assert (list(again), measured, again.changes) == (list(first), [], {})
    bjax.monitor(tmp_path / "archive" / "pump 1" / "DE" / files[0].name, store=store, **KNOWN)
    assert stored(store) == said(first)


def test_a_file_that_changes_or_is_described_anew_replaces_its_reading(files, store):
    whole = np.load(files[-2])
    np.save(files[-2], whole[:6000])
    bjax.monitor(files[-2], store=store, **KNOWN | {"rpm": None})
    np.save(files[-2], whole)
    bjax.monitor(files[-2], store=store, **KNOWN)
    assert stored(store) == said(bjax.monitor(files[-2], **KNOWN))


def test_one_name_that_is_overwritten_each_night_makes_a_history(files, store, tmp_path):
    latest = tmp_path / "fan" / "DE.npy"
    latest.parent.mkdir()
    for night, source in enumerate([*files[:6:2], files[0]]):
        os.utime(shutil.copy(source, latest), (86400 * night,) * 2)
        bjax.monitor(latest, store=store, **KNOWN)
    assert [row[0][:10] for row in stored(store)] == ["1970-01-01", "1970-01-02", "1970-01-03"]


@pytest.mark.parametrize(("owner", "step"), [(intake, "measure"), (judging, "_judge")])
def test_an_interrupted_run_loses_nothing(files, store, monkeypatch, owner, step):
    real, calls = getattr(owner, step), iter(range(100))

    def failing(*arguments):
        if next(calls) == (7 if step == "measure" else 1):
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(intake, "_COMMIT_SECONDS", -1)
        patch.setattr(owner, step, failing)
        bjax.monitor(files, store=store, **KNOWN)
    kept = stored(store)
    assert len(kept) == (7 if step == "measure" else len(files))
    assert kept == said(bjax.monitor(files[: len(kept)], **KNOWN))


def test_a_full_disk_is_an_error_and_loses_nothing(files, store, monkeypatch):
    before = said(bjax.monitor(files[:2], store=store, **KNOWN))

    def cramped(path):
        opened = Store(path)
        opened.run("PRAGMA max_page_count = 1")
        return opened

    with monkeypatch.context() as patch, pytest.raises(bjax.InputError, match="disk is full"):  # noqa: PT012
        patch.setattr(history, "Store", cramped)
        bjax.monitor(files, store=store, **KNOWN)
    assert stored(store) == before


def test_runs_at_once_lose_nothing(files, store, monkeypatch):
    monkeypatch.setattr(intake, "_COMMIT_SECONDS", -1)
    with ThreadPoolExecutor() as pool:
        parts = [files[::2], files[::-1], files[1::2]]
        list(pool.map(lambda part: bjax.monitor(part, store=store, **KNOWN), parts))
    assert said(bjax.monitor(files, store=store, **KNOWN)) == said(bjax.monitor(files, **KNOWN))
    assert len(stored(store)) == len(files)


def test_marks_and_limits_are_kept_and_can_be_undone(files, store):
    before = bjax.monitor(files, store=store, **KNOWN).points
    bjax.monitor(store=store, marks=[("pump 1", "repair", "2025-04-01")])
    assert {p.reason_code for p in bjax.monitor(store=store).points} == {"marked"}
    limits = [("pump 1/NDE", "rms", "0,01")]
    bjax.monitor(store=store, marks=[("Pump 1", "none", "2025-04-01")], limits=limits)
    assert {p.status for p in bjax.monitor(store=store).points} == {"alarm"}
    assert bjax.monitor(store=store, limits=[("pump 1/NDE", "rms", None)]).points == before
    with pytest.raises(bjax.InputError, match="is it 'pump 1/DE'"):
        bjax.monitor(store=store, marks=[("pump 1/ED", "repair", "2025-04-01")])


def test_two_sites_with_the_same_names_are_not_merged(files, tmp_path):
    for site, source in (("north", files[0]), ("south", files[1])):
        (folder := tmp_path / "sites" / site / "pump" / "DE").mkdir(parents=True)
        shutil.copy(source, folder)
    assert all("is in both" in r.error for r in bjax.monitor(tmp_path / "sites", **KNOWN))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "newer bjax"),
        ("UPDATE versions SET version = 99 WHERE name = 'indicators'", "newer bjax"),
        ("PRAGMA application_id = 0", "not a store of bjax"),
        ("UPDATE readings SET indicators = x'00'", "damaged"),
    ],
)
def test_a_store_that_cannot_be_used_is_left_alone(files, store, statement, message):
    bjax.monitor(files[0], store=store, **KNOWN)
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        db.execute(statement)
    before = store.read_bytes()
    with pytest.raises(bjax.InputError, match=message):
        bjax.monitor(store=store)
    assert store.read_bytes() == before


def test_a_recording_is_not_taken_for_a_store(files):
    before = files[0].read_bytes()
    with pytest.raises(bjax.InputError, match="not a store"):
        bjax.monitor(files[1], store=files[0], **KNOWN)
    assert files[0].read_bytes() == before
