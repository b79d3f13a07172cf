"""What a classifier of any format says of a recording, and all that its callers may read of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from bjax.errors import InputError
from bjax.model.healthy import HealthySigns
from bjax.recordings.recording import Recording


class Assessment(NamedTuple):
    """Of one recording: `windows` is (windows, classes), and `probabilities` their calibrated pool.

    `novelty` is that of the median window; above 1, the spectrum is another machine's.
    `is_noise` and `is_tone` say that it is plainer than any training window.
    """

    windows: np.ndarray
    probabilities: np.ndarray
    novelty: float
    is_noise: bool
    is_tone: bool


class Intake(Protocol):
    """What a classifier reads: `n_channels` channels, as if sampled at `rate` Hz, up to `band`."""

    @property
    def band(self) -> float: ...

    @property
    def rate(self) -> float: ...

    @property
    def n_channels(self) -> int: ...

    def seconds(self, recording: Recording) -> float:
        """How long a window of `recording` lasts, if the recording is that long."""


class Assessor(Protocol):
    """A fitted classifier, of today's format or a released one."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def framing(self) -> Intake: ...

    @property
    def healthy(self) -> HealthySigns:
        """What the training recordings of sound bearings showed."""

    def assess(
        self,
        recordings: Sequence[Recording],
        jobs: int = 1,
        measurements: Sequence[Any] | None = None,
    ) -> list[Assessment]:
        """Each recording on its own: nothing is learned from one for another.

        Given their `measurements`, from `measure`, it does not measure them again.
        """

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header's entries and the arrays on which its probabilities depend."""


def check_channels(recordings: Sequence[Recording], framing: Intake) -> None:
    """Raise InputError unless each recording has the channels that the model reads."""
    for recording in recordings:
        if len(recording.signal) != framing.n_channels:
            raise InputError(
                f"{recording.path}: {len(recording.signal)} channel(s) given, but the model "
                f"reads {framing.n_channels}; name as many with `channel`."
            )


def require(holds: bool | np.bool_, what: str) -> None:
    """For loaders: raise ValueError naming `what` is damaged, unless the check `holds`."""
    if not holds:
        raise ValueError(f"bad {what}")
