import errno
import os
import subprocess
import sys

import pytest

from bjax.errors import InputError
from bjax.storage.atomic import check_writable, write_atomically


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "metrics.json"
    path.write_bytes(b"earlier")
    return path


def test_makes_folders_and_leaves_only_the_file(tmp_path):
    with write_atomically(tmp_path / "run" / "out") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in (tmp_path / "run").iterdir()] == [b"new"]


def test_replacing_keeps_links_and_permissions(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    with write_atomically(link) as file:
        file.write(b"new")
    assert earlier.read_bytes() == b"new"
    assert earlier.stat().st_mode & 0o777 == 0o600


def test_full_disk_keeps_the_earlier_file(earlier, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"), write_atomically(earlier) as file:
        file.write(b"new")
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [b"earlier"]


def test_sudden_death_keeps_the_earlier_file(earlier):
    script = (
        "import os, sys\n"
        "from bjax.storage.atomic import write_atomically\n"
        "with write_atomically(sys.argv[1]) as file:\n"
        "    file.write(b'half'); file.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, earlier]).returncode == 9
    assert earlier.read_bytes() == b"earlier"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with write_atomically(tmp_path / "pipe") as file:
        file.write(b"rows")
    assert os.read(reader, 10) == b"rows"
    os.close(reader)


def test_check_writable(earlier):
    check_writable(earlier.parent / "new" / "deep" / "model.bjax")
    assert list(earlier.parent.iterdir()) == [earlier]
    for path in (earlier / "model.bjax", earlier.parent):
        with pytest.raises(InputError, match="cannot write"):
            check_writable(path)
