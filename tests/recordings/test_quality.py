import numpy as np
import pytest

from bjax.datasets.loading import load_recordings
from bjax.recordings.quality import fingerprint, is_dead, quality_warnings, signal_groups
from bjax.recordings.recording import Recording


def warnings(samples):
    return quality_warnings(Recording(samples, 12000))


@pytest.mark.parametrize("step", [1e-9, 0.01, 0.1, 0.5])
def test_clipping_is_told_from_coarse_quantisation(step):
    for seed in range(30):
        samples = np.round(np.random.default_rng(seed).normal(size=12000) / step)
        assert warnings(samples) == []
    if step < 0.5:
        [warning] = warnings(np.minimum(samples, np.round(2 / step)))
        assert warning.startswith(f"clipping: {np.sum(samples >= np.round(2 / step))} samples")


def test_what_repeats_exactly_does_not_clip(signal):
    assert warnings(np.tile(signal, 10)) == []
    assert warnings(np.sin(np.arange(12000) * np.pi / 10).round(6)) == []
    assert warnings(np.round(100.49 * np.sin(np.arange(12000) * 0.37))) == []


def test_flat_stretches_and_dead_channels(signal):
    dropout = signal.copy()
    dropout[1216:2416] = 0
    assert warnings(dropout)[0].startswith("flat for 0.099 s in 1 stretch(es), the first at 0.10 s")
    half_dead = Recording(np.stack([signal, 0 * signal + 2]), 12000, channels=("DE", "FE"))
    assert quality_warnings(half_dead)[0].startswith("FE: the signal is constant at 2")
    assert is_dead(half_dead)
    assert not is_dead(Recording(dropout, 12000))


def test_copies_are_recognised(signal):
    copies = [signal, signal.astype(np.float32), signal.round(4), 3 - 9.81 * signal]
    others = [signal[::-1], np.roll(signal, 1), 0 * signal, 0 * signal]
    recordings = [Recording(x, 1) for x in [*copies, *others, signal[:2000].round(1)]]
    assert len({fingerprint(recording) for recording in recordings[:4]}) == 1
    assert len({fingerprint(recording) for recording in recordings[3:7]}) == 4
    assert signal_groups(recordings) == [0, 0, 0, 0, 4, 5, 6, 7, 0]


def test_only_real_clipping_is_reported_on_real_recordings(real_data):
    sets = [load_recordings(real_data / name) for name in ("cwru", "hit", "uestc")]
    recordings = [recording for recordings in sets for recording in recordings]
    flagged = [r.path.rpartition("/")[2] for r in recordings if quality_warnings(r)]
    assert flagged == ["200.mat", "I_1400_1.mat"]
    assert signal_groups(recordings) == list(range(len(recordings)))
