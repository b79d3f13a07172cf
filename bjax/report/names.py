"""Short names for recordings, whose paths mostly begin alike."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath


def short_names(paths: Iterable[str]) -> tuple[str, dict[str, str]]:
    """The folder that all `paths` share, and the rest of each, less any folders that no two of
    them need to be told apart but the last."""
    parts = {path: PurePath(path).parts for path in paths}
    shared = len(os.path.commonprefix([own[:-1] for own in parts.values()]))
    rests = {path: own[shared:] for path, own in parts.items()}
    endings = Counter(rest[-2:] for rest in rests.values())
    names = {}
    for path, rest in rests.items():
        is_cut = len(rest) > 2 and endings[rest[-2:]] == 1
        names[path] = os.path.join("", *(("…", *rest[-2:]) if is_cut else rest))
    return os.path.join("", *next(iter(parts.values()), ())[:shared]), names
