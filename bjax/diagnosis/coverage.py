"""Whether a recording could have shown a fault at all. Only then can it show that there is none."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bjax.diagnosis.reasons import Code, Reason
from bjax.dsp.measurement import Measurement
from bjax.dsp.modulation_map import BAND_SHARE, Spectrum
from bjax.dsp.spectra import peaks
from bjax.machine.parts import MAINS_HZ, MAINS_LINES_HZ
from bjax.recordings.quality import is_dead
from bjax.recordings.units import ACCELERATION

FEWEST_BINS = 128  # A shorter spectrum has no floor to measure lines against.
FEWEST_TURNS = 8  # Fewer cannot part a fault's line from its sidebands and the shaft's harmonics.
# Defects ring the housing at some kilohertz, above what the shaft and the gears make. A very slow
# shaft's blows are soft, and show lower.
_LEAST_BAND_HZ, _AMPLE_BAND_HZ = 2000.0, 4000.0
_LEAST_BAND_ORDERS, _AMPLE_BAND_ORDERS = 80, 400
_FILTERED = 1e-6  # of the loudest floor's power: what a low-pass filter leaves
_STILL_G = 0.003  # RMS; a sensor's own noise is about a third of this
_STILL_LEVELS = 8  # A converter that uses so few steps hears only itself.
_FLAT_DB = 4.0  # White noise's floor varies by less, over so many blocks.
_BLOCKS = 32
_TONE_BINS, _BARE = 32, 1e-6  # No sensor leaves so little of its power beside so few bins.
_TONE_DB = 20.0  # Noise never reaches it.
_ONE_SIDED = 4.0  # times the median; the plainest real spectra reach it
# Real spectra in dB have such standard deviations, and over this share of them in slow changes.
_DECIBEL_SPREAD, _SLOW_SHARE = (3.0, 50.0), 0.2
_SPEED_IN_DOUBT = (Code.SPEED_DOUBTED, Code.SPEED_AMBIGUOUS)


def gaps(measured: Measurement) -> Iterator[Reason]:
    """Each thing that could have hidden a fault, the gravest first."""
    shaft, turns = measured.shaft.hz, measured.turns
    if is_dead(measured.recording):
        yield Reason(Code.DEAD)
    if any(is_one_sided(x) or _is_in_decibels(x, turns) for x in measured.recording.signal):
        yield Reason(Code.NOT_A_WAVEFORM)
    if any(is_bare(measured, channel) for channel in range(len(measured.maps))):
        yield Reason(Code.PURE_TONE)
    if measured.motion.lost:
        yield Reason(Code.SPEED_NOT_FOLLOWED)
    yield from (r for r in speed_remarks(measured) if r.code in _SPEED_IN_DOUBT)
    if not (shaft and turns):
        yield Reason(Code.NO_SPEED)
        return
    if turns < FEWEST_TURNS:
        yield Reason(
            Code.TOO_FEW_TURNS,
            turns=turns,
            rpm=60 * shaft,
            needed=measured.recording.duration * FEWEST_TURNS / turns,
        )
    needed = float(np.clip(_LEAST_BAND_ORDERS * shaft, _LEAST_BAND_HZ, _AMPLE_BAND_HZ))
    needed = min(needed, _AMPLE_BAND_ORDERS * shaft)
    if (band := max(map(_band_hz, measured.spectra))) < needed:
        yield Reason(Code.BAND_TOO_NARROW, band=band, needed=needed / BAND_SHARE)
    if not _shows_turning(measured) and all(map(_is_white, measured.spectra)):
        yield Reason(Code.WHITE_NOISE)


def speed_remarks(measured: Measurement) -> list[Reason]:
    """What the measuring step had to say of the speed."""
    shaft = measured.shaft
    rivals = " or ".join(f"{60 * hz:.4g}" for hz in shaft.rivals_hz) or "no"
    figures = {"rpm": 60 * (shaft.hz or 0), "stated": measured.recording.speed_rpm or 0}
    return [
        Reason(code, rivals=rivals, **figures)
        for code in (*measured.motion.remarks, *shaft.remarks)
    ]


def stands_still(measured: Measurement) -> bool:
    """No sign of the shaft, and a tacho that is silent or a signal that nearly is."""
    recording = measured.recording
    if _shows_turning(measured) or is_dead(recording):
        return False
    if measured.motion.stopped:
        return True
    if recording.unit in ACCELERATION:
        in_g = ACCELERATION[recording.unit] / ACCELERATION["g"]
        # A slow shaft is that quiet while it turns.
        is_fast = (measured.shaft.hz or 0) > _LEAST_BAND_HZ / _AMPLE_BAND_ORDERS
        if is_fast and recording.signal.std(axis=1).max() * in_g < _STILL_G:
            return True
    return all(map(_has_few_levels, recording.signal))


def is_bare(measured: Measurement, channel: int) -> bool:
    """A few levels or a few tones, with no noise: its envelope is made of rounding errors."""
    power = measured.spectra[channel].power
    if _has_few_levels(measured.recording.signal[channel]):
        return True
    if len(power) < FEWEST_BINS:
        return False
    return bool(np.partition(power, -_TONE_BINS)[:-_TONE_BINS].sum() <= _BARE * power.sum())


def is_one_sided(samples: np.ndarray) -> bool:
    """As an amplitude spectrum or an envelope is. A converter's offset lies at half its range."""
    if samples[:64].min() < 0 or samples.min() < 0:  # A glance settles it for most signals.
        return False
    return bool(samples.max() > _ONE_SIDED * np.median(samples[: 2**20]))


def _is_in_decibels(samples: np.ndarray, turns: float | None) -> bool:
    """A spectrum's resonances move its mean level, over more than any turn of the shaft."""
    count = int(np.clip((turns or np.inf) / 2, 4, 16))
    means = samples[: len(samples) // count * count].reshape(count, -1).mean(axis=1)
    least, most = _DECIBEL_SPREAD
    if means.std() < _SLOW_SHARE * least:
        return False
    return bool(least < samples.std() < min(most, means.std() / _SLOW_SHARE))


def _has_few_levels(samples: np.ndarray) -> bool:
    # A glance settles it for any real signal.
    return all(len(np.unique(some)) <= _STILL_LEVELS for some in (samples[:64], samples[: 2**20]))


def _shows_turning(measured: Measurement) -> bool:
    """A stopped machine still hums, so lines at the mains' rate are no proof."""
    shaft = measured.shaft
    hums = shaft.source != "tacho" and any(
        abs((shaft.hz or 0) / hz - 1) <= 0.003 for hz in MAINS_LINES_HZ
    )
    return shaft.confirmed and not hums


def _floors(spectrum: Spectrum) -> np.ndarray:
    """The median power in equal blocks of the usable band."""
    usable = spectrum.power[: int(2 * BAND_SHARE * len(spectrum.power))]
    size = max(1, len(usable) // _BLOCKS)
    return np.sort(usable[: len(usable) // size * size].reshape(-1, size))[:, size // 2]


def _band_hz(spectrum: Spectrum) -> float:
    """Where the signal ends, which a filter may put well below what the sample rate allows."""
    floors = _floors(spectrum)
    last = np.flatnonzero(floors >= _FILTERED * floors.max())[-1]
    return (last + 1) / len(floors) * 2 * BAND_SHARE * len(spectrum.power) * spectrum.step


def _is_white(spectrum: Spectrum) -> bool:
    """A flat floor, with no tone on it but the mains' harmonics."""
    floors = _floors(spectrum)
    if not floors.min() > 0 or np.ptp(10 * np.log10(floors)) > _FLAT_DB:
        return False
    multiples = peaks(spectrum.db, _TONE_DB)[0][:, None] * spectrum.step / MAINS_HZ
    return bool((np.abs(multiples - np.rint(multiples)) < 0.05).any(axis=1).all())
