"""Checks on a recording's quality, and recognising the same signal twice."""

from __future__ import annotations

import hashlib

import numpy as np

from bjax.recordings.recording import Recording


def is_dead(recording: Recording) -> bool:
    return bool((recording.signal.min(axis=1) == recording.signal.max(axis=1)).any())


def quality_warnings(recording: Recording) -> list[str]:
    return ["the signal is constant"] if is_dead(recording) else []


def fingerprint(recording: Recording) -> str:
    head = recording.signal[:, :4096]
    return hashlib.sha256(np.packbits(head[:, 1:] > head[:, :-1]).tobytes()).hexdigest()[:32]
