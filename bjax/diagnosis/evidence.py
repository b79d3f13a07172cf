"""Each fault's best lines, whether or not they amount to a fault: a result's `evidence`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bjax.diagnosis.decision import Decision
from bjax.diagnosis.finding import Finding
from bjax.diagnosis.findings import CLEAR_DB, channel_name
from bjax.diagnosis.lines import Lines
from bjax.diagnosis.wording import word
from bjax.dsp.families import HARMONICS, SLIP
from bjax.dsp.measurement import Measurement
from bjax.dsp.spectra import median
from bjax.machine.faults import DAMAGED, FAULTS, INNER, OUTER
from bjax.views.families import Setting


@dataclass(frozen=True)
class Comb:
    """A family of lines in the band that shows it best. Levels are in dB over the floor."""

    score_db: float
    frequency_hz: float
    band_hz: tuple[float, float]
    harmonics_db: tuple[float, ...]
    sidebands_db: tuple[float, ...]
    sideband_spacing_hz: float


@dataclass(frozen=True)
class Evidence:
    """What the lines alone say, with no trained model.

    Args:
        verdict: As `inspect` gives it.
        reason: Why, in words.
        channel: The number, from 0, of the channel that shows most. The rest is of that channel.
        strongest: The family that the verdict rests on, or else the strongest at any rate.
        threshold_db: The level from which lines are listed among the findings.
        combs: Each fault's best lines, if the bearing is stated or the fault was found.
        expected_hz: Where the speed and the first stated bearing put each fault's first line.
        also: Further faults, in any channel.
    """

    verdict: str
    reason: str
    channel: int
    strongest: Comb
    threshold_db: float
    combs: dict[str, Comb] = field(default_factory=dict)
    expected_hz: dict[str, float] = field(default_factory=dict)
    also: tuple[str, ...] = ()

    @property
    def names_a_fault(self) -> bool:
        """Whether a bearing is damaged, placed or not."""
        return self.verdict in DAMAGED

    @property
    def leading(self) -> Comb:
        return self.combs.get(self.verdict, self.strongest)


def gather_evidence(
    measured: Measurement, families: Sequence[Lines], findings: Sequence[Finding], decided: Decision
) -> Evidence:
    """`families` are strongest first."""

    def behind(finding: Finding | None) -> Lines | None:
        key = finding and (finding.channel, finding.frequency_hz)
        return next((f for f in families if (channel_name(measured, f.channel), f.hz) == key), None)

    leading = behind(decided.finding) or families[0]
    own = [lines for lines in families if lines.channel == leading.channel]
    shaft = (measured.shaft.hz or 0) * (leading.bearings[0].ratio if leading.bearings else 1)
    geometries = leading.bearings[0].geometries if leading.bearings else ()
    expected = Setting(shaft, geometries=geometries).expected_hz
    middles = {fault: float(median(due)) for fault, due in expected.items()}
    chosen, found_hz = {}, np.array([[lines.hz] for lines in own])
    for fault, due in expected.items():
        near = np.abs(found_hz / due - 1).min(axis=1) <= 1.5 * SLIP
        absent = replace(
            own[-1],
            hz=middles[fault],
            score_db=0.0,
            harmonics_db=(0.0,) * len(HARMONICS),
            sidebands_db=(0.0, 0.0),
        )
        chosen[fault] = own[near.argmax()] if near.any() else absent
    for finding in reversed(findings):
        if finding.kind in FAULTS and (found := behind(finding)) and found in own:
            chosen[finding.kind] = found
    combs = {f: _comb(lines, shaft * (f in (OUTER, INNER))) for f, lines in chosen.items()}
    further = [f.kind for f in findings if f.kind in FAULTS and f.kind != decided.verdict]
    return Evidence(
        decided.verdict,
        word(decided.reason),
        leading.channel,
        _comb(leading, 0.0),
        CLEAR_DB,
        combs,
        middles,
        tuple(dict.fromkeys(further)),
    )


def _comb(lines: Lines, spacing_hz: float) -> Comb:
    sidebands = lines.sidebands_db if spacing_hz else ()
    return Comb(lines.score_db, lines.hz, lines.band_hz, lines.harmonics_db, sidebands, spacing_hz)
