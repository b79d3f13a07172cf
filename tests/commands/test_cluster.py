"""--scheduler, on real Dask processes on loopback."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from bjax.parallel import map_anywhere

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster.scheduler_address


def test_verdicts_equal_the_local_ones(bjax_command, model_path, survey, address):
    command = ["diagnose", model_path, survey, "--json"]
    assert bjax_command(*command, "--scheduler", address).stdout == bjax_command(*command).stdout


def test_folds_equal_the_local_ones(bjax_command, survey, quick, tmp_path, address):
    for name, options in {"here": [], "there": ["--scheduler", address]}.items():
        bjax_command("run-wdbm", survey, "--out", tmp_path / name, *quick["wdbm"], *options)
    here, there = (json.loads(path.read_text()) for path in tmp_path.glob("*/metrics.json"))
    assert here == there


def test_the_work_goes_once_to_a_worker_and_a_killed_worker_loses_nothing(address, tmp_path):
    @dataclass
    class Work:
        folder: Path

        def __setstate__(self, state):
            # Marked as it is unpickled: a worker may be sent a peer's copy, marks and all.
            vars(self).update(state, arrived=time.monotonic_ns())

        def __call__(self, item):
            time.sleep(0.02)
            if item == 15 and not (self.folder / "killed").exists():
                (self.folder / "killed").touch()
                os._exit(1)
            return item, os.getpid(), self.arrived

    items, processes, arrivals = zip(
        *map_anywhere(Work(tmp_path), range(60), scheduler=address), strict=True
    )
    assert (tmp_path / "killed").exists()
    assert items == tuple(range(60))
    assert len(set(arrivals)) == len(set(processes))
