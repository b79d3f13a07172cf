"""Bringing a store's judgements up to date. A new reading costs the same after any history."""

from __future__ import annotations

import math
from collections.abc import Iterator
from time import monotonic

import msgspec
import numpy as np

from bjax.monitoring import tracker as rules
from bjax.monitoring.baseline import Comparison
from bjax.monitoring.instructions import BASELINE, Instructions
from bjax.monitoring.judgement import Judgement
from bjax.monitoring.places import Place
from bjax.monitoring.store import Reading, Store
from bjax.monitoring.tracker import Tracker
from bjax.reading.sources import natural_order

_TURN_SECONDS = 2.0  # that one transaction may keep other runs waiting
_PACK = msgspec.msgpack.Encoder(enc_hook=lambda array: (len(array), array.astype("<f8").tobytes()))
_UNPACK = msgspec.msgpack.Decoder(
    Tracker, dec_hook=lambda _, packed: np.frombuffer(packed[1], "<f8").reshape(packed[0], -1)
)


class Replay:
    """Judges a point's readings in order of time, and starts afresh at each of its marks."""

    def __init__(self, place: Place, told: Instructions, tracker: Tracker | None = None) -> None:
        self.marks, self.limits = told.marks(place), told.limits(place)
        self.tracker = tracker or Tracker()

    def over(
        self, readings: list[Reading]
    ) -> Iterator[tuple[Reading, Judgement, Comparison | None]]:
        for reading in sorted(readings, key=lambda r: (r.time, natural_order(r.path))):
            last = -math.inf if self.tracker.time is None else self.tracker.time
            if passed := [kind for time, kind in self.marks if last < time <= reading.time]:
                self.tracker = Tracker(accepted=passed[-1] == BASELINE)
            yield reading, *self.tracker.judge(reading.indicators, reading.time, self.limits)


def judge_stale_points(store: Store) -> None:
    """Whichever run left them so, and all of them if another release's rules judged them."""
    if store.version("rules") != rules.VERSION:
        with store.writing():
            store.run("UPDATE points SET stale_from = ?", -math.inf)
            store.run("DELETE FROM trackers")
            store.run("REPLACE INTO versions VALUES ('rules', ?)", rules.VERSION)
    stale = "SELECT id, stale_from FROM points WHERE stale_from IS NOT NULL"
    while store.one(f"{stale} LIMIT 1"):
        with store.writing():
            places, told, began = store.places(), Instructions(store), monotonic()
            for point, stale_from in store.run(stale).fetchall():
                _judge(store, point, stale_from, places[point], told)
                if monotonic() - began > _TURN_SECONDS:
                    break


def _judge(store: Store, point: int, stale_from: float, place: Place, told: Instructions) -> None:
    packed = store.one("SELECT state FROM trackers WHERE point = ?", point)
    tracker = _UNPACK.decode(packed) if packed else Tracker()
    if tracker.time is None or stale_from <= tracker.time:  # A late file, or a mark in the past.
        tracker, stale_from = Tracker(), -math.inf
    replay = Replay(place, told, tracker)
    for reading, judged, _ in replay.over(
        store.readings("point = ? AND time >= ?", point, stale_from)
    ):
        if judged != reading.judged:
            store.run(
                "UPDATE readings SET judgement = ? WHERE id = ?", _PACK.encode(judged), reading.id
            )
    store.run("REPLACE INTO trackers VALUES (?, ?)", point, _PACK.encode(replay.tracker))
    store.run("UPDATE points SET stale_from = NULL WHERE id = ?", point)
