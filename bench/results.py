"""Results kept one to a file, so that a benchmark resumes where it stopped."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from bjax.storage.atomic import write_atomically


def remembered(path: Path, measure: Callable[[], Any]) -> Any:
    if not path.exists():
        save_json(path, measure())
    return json.loads(path.read_text())


def save_json(path: Path, value: Any) -> None:
    with write_atomically(path) as file:
        file.write(json.dumps(value, indent=1).encode())


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
