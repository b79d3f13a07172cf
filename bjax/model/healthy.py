"""What a model keeps of its healthy training recordings. `diagnosis.healthy` fills and reads it."""

from __future__ import annotations

from msgspec import Struct


class HealthyLine(Struct, frozen=True):
    """A family of lines that a sound bearing's recording showed; `order` needs a known speed."""

    hz: float
    order: float | None
    depth: float


class HealthySigns(Struct, frozen=True):
    """`impacts_db` is the level of their irregular impacts, and `fewest_turns` the shortest one."""

    lines: tuple[HealthyLine, ...] = ()
    impacts_db: float = 0.0
    fewest_turns: float | None = None
