"""One point's whole history as arrays, for plots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bjax.monitoring.judging import Replay
from bjax.monitoring.statuses import Plant, Status


@dataclass(frozen=True, eq=False)
class Trend:
    """A point's readings in order of time, as far as they have its latest channels and unit.

    Attributes:
        name: `machine/point`.
        statuses: Of each reading.
        channels: Their names.
        levels, baselines, limits: (readings, channels, indicators) in dB, with the indicators of
            `bjax.monitoring.indicators.NAMES`; NaN where there is none. A limit includes any gain
            that all bands shared.
        envelopes: (readings, channels, points) in dB over the floor, from order 0 to 20.
        usual_envelope: (channels, points), that of the latest baseline, if there is one.
        marks: The time in seconds since 1970 and the kind of each.
        user_limits: By indicator, in its own unit.
    """

    name: str
    statuses: list[Status]
    channels: tuple[str, ...]
    levels: np.ndarray
    baselines: np.ndarray
    limits: np.ndarray
    envelopes: np.ndarray
    usual_envelope: np.ndarray | None
    marks: list[tuple[float, str]]
    user_limits: Mapping[str, float]


def trend_of(plant: Plant, point: int) -> Trend:
    """The store keeps no past baselines, so they are worked out again."""
    replay = Replay(plant.places[point], plant.told)
    steps = list(replay.over(plant.store.readings("point = ?", point)))
    last = steps[-1][0].indicators
    rows, statuses, envelopes = [], [], []
    for reading, judged, compared in steps:
        taken = reading.indicators
        if (len(taken.channels), taken.unit) == (len(last.channels), last.unit):
            db = taken.db
            usual = compared.usual if compared else db * np.nan
            rows.append([db, usual, compared.limit + db - compared.net if compared else usual])
            statuses.append(plant.status(reading._replace(judged=judged)))
            envelopes.append(taken.envelope_db)
    levels, baselines, limits = np.array(rows).swapaxes(0, 1)
    usual_envelopes = (b.envelope for b in replay.tracker.baselines)
    return Trend(
        plant.places[point].name,
        statuses,
        last.channels,
        levels,
        baselines,
        limits,
        np.array(envelopes, np.float32),
        next((each for each in usual_envelopes if len(each) == len(last.channels)), None),
        replay.marks,
        replay.limits,
    )
