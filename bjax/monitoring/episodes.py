"""What rose in a stretch of concern, how much power it added, and what it looks like."""

from __future__ import annotations

import math

import numpy as np

from bjax.machine.faults import FAULTS
from bjax.monitoring.baseline import IS_BAND, IS_LINE, Comparison
from bjax.monitoring.evidence import CALM, NEAR, suggested_cause
from bjax.monitoring.indicators import NAMES, Indicators
from bjax.monitoring.judgement import Episode, Rise

DAY = 86400.0
_RISES_NAMED = 3
_LEAST_ADDED = 0.02  # of the power: what cannot be told from nothing
_RMS, _STRONGEST = NAMES.index("rms"), NAMES.index("strongest_line")


def describe(
    episode: Episode, reading: Indicators, compared: Comparison | None, shares: np.ndarray
) -> None:
    """Add a reading's evidence. Without a baseline, the lines' depth tells what damage adds."""
    db, damage = reading.db[:, _RMS], reading.damage
    usual = np.minimum(compared.usual[:, _RMS], db) if compared else db
    added = np.maximum(1 - 10 ** ((usual - db) / 10), damage.depth**2 if damage else 0)
    loudness = db + 10 * np.log10(np.maximum(added, _LEAST_ADDED))
    if not reading.knocked or episode.loudness is None:
        episode.loudness = _highest(episode.loudness, loudness)
        episode.growth = _highest(episode.growth, loudness - usual)
    if damage and (reading.verdict in FAULTS or episode.looks_like not in FAULTS):
        episode.looks_like, episode.line = reading.verdict, (damage.hz, reading.speed_rpm)
    elif not episode.line:
        episode.looks_like = suggested_cause(shares) or episode.looks_like


def _highest(held: float | None, db: np.ndarray) -> float:
    return round(max(float(db.max()), -math.inf if held is None else held), 1)


def largest_rises(
    reading: Indicators,
    compared: Comparison | None,
    shares: np.ndarray,
    last_ok: np.ndarray | None,
    seconds: float,
) -> tuple[Rise, ...]:
    """Those well on the way to their limits, with one band and one line at most.

    `last_ok` are the levels of the last reading without a concern, so many `seconds` ago.
    """
    if not compared:
        return ()
    db = reading.db
    rises: dict[str, Rise] = {}
    highest = shares.max(axis=0)
    # A line is best known by its fault's name.
    highest[_STRONGEST] *= highest[IS_LINE][:-1].max() < max(CALM, highest[_STRONGEST] / 2)
    for column in np.argsort(-highest, kind="stable"):
        at = int(shares[:, column].argmax()), column
        if len(rises) == _RISES_NAMED or highest[column] < (CALM if rises else NEAR):
            break
        per_day = None
        if last_ok is not None and last_ok.shape == db.shape and seconds > 0:
            per_day = float(f"{np.nan_to_num(db[at] - last_ok[at]) * DAY / seconds:.3g}")
        rise = round(float(db[at] - compared.usual[at]), 1)
        kind = "band" if IS_BAND[column] else "line" if IS_LINE[column] else NAMES[column]
        rises.setdefault(kind, Rise(NAMES[column], reading.channels[at[0]], rise, per_day))
    return tuple(rises.values())
