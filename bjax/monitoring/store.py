"""The SQLite file that keeps readings between runs. docs/monitoring.md describes its format."""

from __future__ import annotations

import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bjax.errors import InputError
from bjax.monitoring import indicators
from bjax.monitoring.indicators import Indicators
from bjax.monitoring.judgement import Judgement
from bjax.monitoring.places import Place
from bjax.monitoring.stamps import MODIFIED, Stamp, seconds

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"bjax")
_PATIENCE_SECONDS = 600  # for another run's turn at writing, which lasts seconds
_SCHEMA = """
CREATE TABLE versions (name TEXT PRIMARY KEY, version INTEGER NOT NULL);
CREATE TABLE points (
    id INTEGER PRIMARY KEY, machine_key TEXT NOT NULL, point_key TEXT NOT NULL,
    machine TEXT NOT NULL, point TEXT NOT NULL, source TEXT NOT NULL,
    is_on_machine INTEGER NOT NULL, stale_from REAL, reported TEXT, reported_before TEXT,
    UNIQUE (machine_key, point_key));
CREATE TABLE readings (
    id INTEGER PRIMARY KEY, point INTEGER NOT NULL, time REAL NOT NULL, timestamp TEXT NOT NULL,
    time_source TEXT NOT NULL, path TEXT NOT NULL, signal TEXT NOT NULL,
    judgement BLOB, indicators BLOB NOT NULL);
CREATE INDEX readings_in_time ON readings (point, time);
CREATE TABLE files (key BLOB PRIMARY KEY, state BLOB NOT NULL, reading INTEGER NOT NULL)
    WITHOUT ROWID;
CREATE TABLE trackers (point INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE marks (target TEXT, time REAL, kind TEXT NOT NULL, PRIMARY KEY (target, time));
CREATE TABLE limits (target TEXT, name TEXT, value REAL NOT NULL, PRIMARY KEY (target, name))
"""
_READING = (
    "SELECT id, point, time, timestamp, time_source, path, judgement, indicators FROM readings"
)
_INDICATORS = msgspec.msgpack.Decoder(Indicators)
_JUDGEMENT = msgspec.msgpack.Decoder(Judgement)


class Measured(NamedTuple):
    """A recording on its way into the store. `signal` is its waveform's fingerprint."""

    place: Place
    stamp: Stamp
    path: str
    signal: str
    indicators: Indicators


class Reading(NamedTuple):
    """A row of the store. `judged` is None until the point's readings are judged."""

    id: int
    point: int
    time: float
    timestamp: str
    time_source: str
    path: str
    judged: Judgement | None
    indicators: Indicators


class Store:
    """Every change is a transaction, so a kill or a full disk leaves the last one's state.

    Without a path the store is in memory.
    """

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self.name = "the store" if path is None else os.fspath(path)
        with self.reporting():
            if path is not None:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                ":memory:" if path is None else os.path.abspath(path),
                timeout=_PATIENCE_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            weakref.finalize(self, self._db.close)
            if not self.one("SELECT count(*) FROM sqlite_schema"):
                self._create()
            self._check()

    def _create(self) -> None:
        with self.writing():
            if self.one("SELECT count(*) FROM sqlite_schema"):
                return  # Another run was quicker.
            for statement in _SCHEMA.split(";"):
                self.run(statement)
            self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
            self.run(f"PRAGMA user_version = {FORMAT}")
            self.run("INSERT INTO versions VALUES ('indicators', ?)", indicators.VERSION)

    def _check(self) -> None:
        if self.one("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.name}: a database, but not a store of bjax; choose another")
        if (
            self.one("PRAGMA user_version") > FORMAT
            or self.version("indicators") > indicators.VERSION
        ):
            raise InputError(f"{self.name}: written by a newer bjax; upgrade to open it")

    def version(self, name: str) -> int:
        return self.one("SELECT version FROM versions WHERE name = ?", name) or 0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn what goes wrong with the file into an InputError."""
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            kept = "the readings that were stored before are safe"
            raise InputError(f"{self.name}: cannot use the store ({error}); {kept}") from error
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise InputError(f"{self.name}: not a store, or a damaged one ({error})") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, with other runs' writing held off."""
        self.run("BEGIN IMMEDIATE")
        with self._db:
            yield

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self._db.execute(sql, values)

    def one(self, sql: str, *values: Any) -> Any:
        """The first cell of a query's result, or None."""
        return next(iter(self.run(sql, *values).fetchall()), [None])[0]

    def places(self) -> dict[int, Place]:
        rows = self.run("SELECT id, machine, point, source, is_on_machine FROM points")
        return {number: Place(*place) for number, *place in rows}

    def readings(self, condition: str, *values: Any) -> list[Reading]:
        """Those that the rest of an SQL query selects."""
        return [
            Reading._make((*row, judged and _JUDGEMENT.decode(judged), _INDICATORS.decode(kept)))
            for *row, judged, kept in self.run(f"{_READING} WHERE {condition}", *values)
        ]

    def add(self, measured: Measured, replaces: int | None = None) -> int:
        """Within `writing`. Returns the reading's id, which is an old one's if it is that again.

        `replaces` is what the same file gave before it changed.
        """
        place, stamp, path, signal, taken = measured
        time, packed = seconds(stamp.moment), msgspec.msgpack.encode(taken)
        self.run(
            "INSERT OR IGNORE INTO points VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
            *place.key,
            *place[:4],
        )
        point = self.one(
            "SELECT id FROM points WHERE machine_key = ? AND point_key = ?", *place.key
        )
        same = self.readings(
            "point = ? AND time = ? AND (signal = ? OR id = ?)", point, time, signal, replaces
        )
        if not same and stamp.source == MODIFIED:  # Copying a file changes that time.
            same = self.readings("point = ? AND signal = ?", point, signal)
        if not same:
            row = (point, time, stamp.moment.isoformat(), stamp.source, path, signal, packed)
            number = self.run(
                "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, ?)", *row
            ).lastrowid
            assert number
        elif same[0].indicators == taken:
            return same[0].id
        else:
            number, time = same[0].id, same[0].time
            self.run(
                "UPDATE readings SET signal = ?, indicators = ? WHERE id = ?",
                signal,
                packed,
                number,
            )
        self.make_stale(point, time)
        return number

    def make_stale(self, point: int, time: float) -> None:
        """Have the point's readings judged again from that time on."""
        self.run(
            "UPDATE points SET stale_from = min(ifnull(stale_from, ?1), ?1) WHERE id = ?2",
            time,
            point,
        )
