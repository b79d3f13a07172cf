"""One thing that a channel shows."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.diagnosis.lines import Lines

SUSPECT = "possible_bearing_fault"
IMPACTS = "irregular_impacts"
UNBALANCE_LIKE = "unbalance_like"


@dataclass(frozen=True)
class Finding:
    """Something that a channel shows.

    Args:
        kind: A fault, `bearing_fault`, `possible_bearing_fault`, `faint_ball_pass`,
            `unbalance_like`, `shaft_harmonics`, `impacts_once_a_turn`, `gear_or_vane`,
            `electrical`, `subsynchronous`, `irregular_impacts` or `unexplained`.
        channel: The channel's name, if it has one, else its number from 1.
        frequency_hz: Of its first line; None for irregular impacts.
        order: The same in shaft orders, if the speed is known.
        level_db: That line's height over the floor; for irregular impacts, the envelope's
            kurtosis over that of noise.
        depth: How deeply it modulates the wide carrier bands; None for a tone.
        band_hz: The carrier band that shows it best; None for a tone.
        probability: The built-in model's, that a bearing made it.
        harmonics_db: The heights of its first six lines.
        candidates: The faults that it could be, where it is not placed.
        bearing: The stated bearing that it fits, if that has a name.
        estimated_orders: The geometry that fits, where a designation only bounded it.
    """

    kind: str
    channel: str
    frequency_hz: float | None
    order: float | None
    level_db: float
    depth: float | None = None
    band_hz: tuple[float, float] | None = None
    probability: float = 0.0
    harmonics_db: tuple[float, ...] = ()
    candidates: tuple[str, ...] = ()
    bearing: str | None = None
    estimated_orders: dict[str, float] | None = None

    @classmethod
    def of(cls, kind: str, lines: Lines, channel: str) -> Finding:
        place = (lines.hz, lines.order, lines.harmonics_db[0], lines.depth, lines.band_hz)
        return cls(kind, channel, *place, lines.damage, lines.harmonics_db)
