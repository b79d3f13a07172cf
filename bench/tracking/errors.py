"""The error and the processor time of a speed that is followed without a tacho."""

import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.peers import peer_python
from bench.tracking.cases import PROFILES, Case
from bjax.dsp.measurement import measure
from bjax.dsp.speed.motion import follow_shaft
from bjax.dsp.speed.shaft import find_shaft

OURS = "bjax"
#: Its defaults, and what its manual advises for more orders, for fixed tones and for fast sweeps.
PEER_SETTINGS = {
    "rota-order": {},
    "rota-order, 10 orders": {"orders": list(range(1, 11))},
    "rota-order, moving": {"moving": True},
    "rota-order, 0.25 s": {"window": 0.25},
}
# The peer's frames do not reach the ends, so neither side is scored there.
_SHARES = np.linspace(0.05, 0.95, 91)
_MARGIN = 1.1  # The peer needs a range, and gets the true one widened by this.


def speed_errors(cases: Sequence[Case], profile: str) -> dict[str, np.ndarray]:
    """For each tracker, (cases, 2): the median share by which its rpm is off, and its seconds."""
    relative = PROFILES[profile](_SHARES)
    tracks = {OURS: [_ours(case) for case in cases], **_peers(cases, relative)}
    return {
        name: np.array([
            (np.median(np.abs(np.divide(rpm, case.mean_rpm * relative) - 1)), seconds)
            for case, (rpm, seconds) in zip(cases, answers, strict=True)
        ])
        for name, answers in tracks.items()
    }  # fmt: skip


def _ours(case: Case) -> tuple[np.ndarray, float]:
    """The maps are not timed, as `inspect` makes them whatever the speed does."""
    recording, measured = case.recording, measure(case.recording)
    started = time.process_time()
    motion = follow_shaft(recording)
    shaft = find_shaft(recording, motion, measured.spectra, measured.maps)
    seconds = time.process_time() - started
    middles = (motion.times[1:] + motion.times[:-1]) / 2
    relative = np.interp(_SHARES * recording.duration, middles, motion.relative_speeds)
    return 60 * shaft.hz * relative, seconds


def _peers(cases: Sequence[Case], relative: np.ndarray) -> dict[str, list]:
    python = peer_python("rota-order", ["rota-order==0.3.0"])
    with tempfile.TemporaryDirectory() as folder:
        for number, (recording, _, rpm) in enumerate(cases):
            span = rpm * relative.min() / _MARGIN, rpm * relative.max() * _MARGIN
            arrays = {"x": recording.signal[0], "times": _SHARES * recording.duration}
            np.savez(f"{folder}/{number:04}.npz", fs=recording.fs, span=span, **arrays)
        script = Path(__file__).with_name("rota_peer.py")
        subprocess.run([python, "-P", script, folder, json.dumps(PEER_SETTINGS)], check=True)
        return json.loads(Path(folder, "answers.json").read_text())
