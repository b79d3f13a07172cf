"""Virtual environments for peers whose requirements conflict with ours or with each other's."""

import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

import platformdirs


def peer_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of a cached environment that holds `requirements`, made on first use."""
    home = platformdirs.user_cache_path("bjax") / "peers" / name
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    installed = home / "requirements.txt"
    wanted = "\n".join(requirements)
    if not installed.exists() or installed.read_text() != wanted:
        print(f"Installing {name} into {home}", file=sys.stderr)
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        installed.write_text(wanted)
    return python
