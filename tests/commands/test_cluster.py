"""--scheduler, on real Dask processes on loopback."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from bjax.parallel import map_anywhere, pools

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(scope="module")
def address():
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as cluster:
        yield cluster.scheduler_address


def test_verdicts_equal_the_local_ones(bjax_command, model_path, survey, address):
    command = ["diagnose", model_path, survey, "--json"]
    assert bjax_command(*command, "--scheduler", address).stdout == bjax_command(*command).stdout


def test_statuses_equal_the_local_ones(bjax_command, survey, address, monkeypatch):
    monkeypatch.chdir(survey.parent)  # The workers stay where they were.
    command = ["monitor", survey.name, "--json"]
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


def test_a_lone_worker_is_used_and_may_die_and_the_scheduler_may_be_lost(tmp_path, monkeypatch):
    import joblib

    def work(item):
        if item == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os._exit(1)
        return os.getpid()

    with distributed.LocalCluster(n_workers=1, **LOOPBACK) as cluster:
        results = map_anywhere(
            work, range(40), scheduler=cluster.scheduler_address, if_lost=lambda _, cause: cause
        )
        processes = [next(results) for _ in range(12)]
        assert "Dask" not in type(joblib.parallel.get_active_backend()[0]).__name__
        with pytest.raises(ValueError, match="client"):
            distributed.get_client()
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    rest = list(results)
    assert all(isinstance(process, int) for process in processes)
    assert os.getpid() not in processes
    assert (len(rest), rest[-1]) == (28, "the cluster was lost")
