import multiprocessing
import os
import signal
import subprocess
import sys

import joblib
import pytest

from bjax.errors import InputError
from bjax.parallel import map_anywhere, thread_count


def test_a_killed_process_costs_only_an_item_that_always_kills(tmp_path):
    def work(item):
        if item == 150 or (item == 20 and not (tmp_path / "killed").exists()):
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    results = map_anywhere(work, range(200), jobs=2, processes=True, if_lost=lambda *_: None)
    assert list(results) == [*range(150), None, *range(151, 200)]
    assert not multiprocessing.active_children()


def test_a_loss_is_an_error_where_every_item_is_needed():
    with pytest.raises(InputError, match="worker died"):
        list(map_anywhere(os._exit, [1, 1], jobs=2, processes=True))


def test_the_callers_joblib_back_end_and_a_daemon_change_nothing(monkeypatch):
    with joblib.parallel_config(backend="threading"):
        assert list(map_anywhere(abs, [-1, -2], jobs=2, processes=True)) == [1, 2]
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert list(map_anywhere(abs, [-1, -2], jobs=2, processes=True)) == [1, 2]


def test_workers_end_with_a_killed_parent():
    script = (
        "import os, time\n"
        "from bjax.parallel import map_anywhere\n"
        "for _ in map_anywhere(time.sleep, [0, 60, 60], jobs=2, processes=True):\n"
        "    os.kill(os.getpid(), 9)"
    )
    # The pipes close only when the last worker has gone.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert ended.returncode == -signal.SIGKILL


@pytest.mark.parametrize("jobs", [0, 1.5, "2"])
def test_jobs_must_be_a_count(jobs):
    with pytest.raises(InputError, match="`jobs`"):
        thread_count(jobs)
