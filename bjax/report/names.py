"""Short names for recordings, whose paths mostly begin alike."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath


def short_names(paths: Iterable[str]) -> tuple[str, dict[str, str]]:
    """The folder that all `paths` share, and the rest of each. Of that, the last folder and the
    file's name are kept where they tell it from the others."""
    parts = {path: PurePath(path).parts for path in paths}
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    rests = {path: own[shared:] for path, own in parts.items()}
    endings = Counter(rest[-2:] for rest in rests.values())
    names = {}
    for path, rest in rests.items():
        is_cut = len(rest) > 2 and endings[rest[-2:]] == 1
        names[path] = os.path.join("", *(("…", *rest[-2:]) if is_cut else rest))
    return os.path.join("", *next(iter(parts.values()), ())[:shared]), names
