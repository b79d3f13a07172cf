"""Why a verdict is what it is, as a code with its figures. `wording` makes the sentences."""

from __future__ import annotations

from enum import StrEnum, auto


class Code(StrEnum):
    """The values of a result's `reason_code`."""

    FAULT_LINES = auto()
    FAULT_NOT_PLACED = auto()
    NOTHING_FOUND = auto()
    STANDS_STILL = auto()
    MODEL = auto()
    # What the recording could not have shown.
    DEAD = auto()
    NOT_A_WAVEFORM = auto()
    PURE_TONE = auto()
    NO_SPEED = auto()
    SPEED_NOT_FOLLOWED = auto()
    SPEED_DOUBTED = auto()
    SPEED_AMBIGUOUS = auto()
    TOO_FEW_TURNS = auto()
    BAND_TOO_NARROW = auto()
    WHITE_NOISE = auto()
    # What it shows, and nothing explains.
    FAINT_LINES = auto()
    UNEXPLAINED_LINES = auto()
    IRREGULAR_IMPACTS = auto()
    # What keeps a trained model from answering.
    RATE_TOO_LOW = auto()
    TOO_SHORT = auto()
    UNLIKE_TRAINING = auto()
    NO_LIKELY_CLASS = auto()
    # Remarks only.
    FAULT_NOT_TAUGHT = auto()
    SECOND_FAULT = auto()
    CAGE_OR_ELEMENT = auto()
    GEOMETRY_ESTIMATED = auto()
    HIGH_VELOCITY = auto()
    DISAGREEMENT = auto()
    RESTS_ON_LINES = auto()
    NARROWER_THAN_MODEL = auto()
    ONE_CHANNEL_HEARD = auto()
    SHORTER_THAN_WINDOW = auto()


class Reason:
    """A code, and the figures that its sentence quotes."""

    def __init__(self, code: str, **figures: object) -> None:
        self.code, self.figures = code, figures

    def __repr__(self) -> str:
        return f"Reason({self.code}, {self.figures})"
