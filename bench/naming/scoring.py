"""Shares of verdicts, as users get them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from bench.naming.sets import labelled
from bjax.machine.faults import DAMAGED, FAULTS, NORMAL, STOPPED
from bjax.recordings.recording import Recording

OUTCOMES = ("right", "found", "wrong", "missed", "alarms", "cleared")
Pairs = list[tuple[str, str]]  # truth, verdict


def verdicts(judge: Callable[[Recording], str], names: Iterable[str]) -> dict[str, Pairs]:
    return {name: [(r.label, judge(r)) for r in labelled(name)] for name in names}


def counts(pairs: Pairs) -> list[str]:
    """Each of OUTCOMES, as so many of so many."""
    return [f"{sum(hits)}/{len(hits)}" if hits else "" for hits in _hits(pairs)]


def shares(sets: Sequence[Pairs]) -> list[str]:
    """OUTCOMES in per cent: of faults, the mean over the sets; of healthy recordings, pooled."""
    each = [_hits(pairs) for pairs in sets]
    faulty = np.mean([np.mean(hits[:4], axis=1) for hits in each if hits[0]], axis=0)
    healthy = [np.mean([hit for hits in each for hit in hits[k]] or [np.nan]) for k in (4, 5)]
    return [f"{100 * share:.1f}" for share in (*faulty, *healthy)]


def _hits(pairs: Pairs) -> list[list[bool]]:
    faulty = [(truth, verdict) for truth, verdict in pairs if truth != NORMAL]
    healthy = [verdict for truth, verdict in pairs if truth == NORMAL]
    return [
        [verdict == truth for truth, verdict in faulty],
        [verdict in DAMAGED for _, verdict in faulty],
        [verdict in FAULTS and verdict != truth for truth, verdict in faulty],
        [verdict in (NORMAL, STOPPED) for _, verdict in faulty],
        [verdict in DAMAGED for verdict in healthy],
        [verdict == NORMAL for verdict in healthy],
    ]
