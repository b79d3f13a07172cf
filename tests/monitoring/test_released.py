"""A store of each released format opens, says what it said, and goes on. Never remake one."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import bjax
from bjax.datasets.plant import POINTS, Machine
from bjax.monitoring.indicators import LINES, columns
from bjax.monitoring.store import FORMAT

RELEASED = Path(__file__).with_name("released")
MARKS, LIMITS = [("pump/NDE", "repair", "2025-03-01")], [("all", "velocity", 7.1)]


def days(*numbers):
    return [Machine("pump").record(d, p, severity=3 * (d >= 4)) for d in numbers for p in POINTS]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_store_goes_on(version, tmp_path):
    store = shutil.copy(RELEASED / f"v{version}.db", tmp_path)
    opened = bjax.monitor(store=store)
    said = [(p.name, p.status, p.hears, p.since) for p in opened.points]
    since = "2025-03-05T02:00:00"
    assert said == [("pump/DE", "alarm", None, since), ("pump/NDE", "watch", "pump/DE", since)]
    kept = opened.trend("pump/NDE")
    assert (kept.marks, kept.user_limits) == ([(1740787200, "repair")], {"velocity": 7.1})

    later = bjax.monitor(days(6), store=store)
    assert [(r.name, r.status, r.hears, r.since) for r in later] == said

    # If levels come to mean something else, the indicators need a new version and a conversion.
    fresh = bjax.monitor(days(*range(6))).trend("pump/NDE").levels
    levels = ~columns(*LINES)
    np.testing.assert_allclose(fresh[..., levels], kept.levels[..., levels], atol=0.5)
    np.testing.assert_allclose(fresh[4:, :, -1], kept.levels[4:, :, -1], atol=2)
