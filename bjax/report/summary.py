"""A result in a few words: its row of the terminal's table, of a page's and of a notebook's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bjax.diagnosis.finding import Finding
from bjax.diagnosis.results import Diagnosis, Result
from bjax.machine.faults import BEARING_FAULT, DAMAGED, UNKNOWN
from bjax.machine.zones import is_high

#: Where a kind of finding reads badly with spaces for its underscores.
_KIND_WORDS = {
    "unbalance_like": "unbalance-like 1x",
    "gear_or_vane": "gear or vane rate",
    "faint_ball_pass": "faint ball-pass line",
    "subsynchronous": "subsynchronous line",
    "unexplained": "unexplained line",
}
_SAID_ONCE = ("machine", "point", "read", "channel")
_MOST_CHANNELS_NAMED = 8  # More fill a row; the CSV file's `faults` names each.
_SAME_SPEED = 0.01  # A stated speed is rounded by about this much.


def kind_words(finding: Finding) -> str:
    """What an analyst would call it."""
    if finding.kind == BEARING_FAULT and finding.candidates:
        return " or ".join(finding.candidates).replace("_", " ")
    return _KIND_WORDS.get(finding.kind, finding.kind.replace("_", " "))


def findings_words(result: Result, all_channels: bool = True) -> tuple[list[str], list[str]]:
    """What needs action (each fault with its strongest line, and a high velocity), and the rest.

    Each kind comes once. If the findings are of several channels, faults name theirs, and with
    `all_channels` the rest do too.
    """
    kinds = defaultdict(list)
    for finding in result.findings:
        kinds[kind_words(finding)].append(finding)
    several = len({result.channel, *(f.channel for f in result.findings)} - {None}) > 1
    faults, rest = [], []
    for text, found in kinds.items():
        first = found[0]
        where = f" ({_listed({f.channel for f in found})})" * several
        if first.kind in DAMAGED:
            faults.append(f"{text} {first.frequency_hz:.1f} Hz, {first.level_db:.0f} dB{where}")
        else:
            rest.append(text + where * all_channels)
    return faults + ["high velocity"] * is_high(result.velocity_rms, result.zone), rest


def _listed(channels: set[str]) -> str:
    """`column 1, 2` for `column 1` and `column 2`."""
    if len(channels) > _MOST_CHANNELS_NAMED:
        return f"{len(channels)} channels"
    first, *others = sorted(channels, key=lambda name: (len(name), name))
    start = first[: first.rfind(" ") + 1]
    if all(name.startswith(start) for name in others):
        others = [name.removeprefix(start) for name in others]
    return ", ".join([first, *others])


def _speed_words(result: Result) -> str:
    """The speed that was used and its source, unless it is the stated one."""
    used, stated = result.speed_rpm, result.stated_rpm
    if not used or (stated and abs(used / stated - 1) < _SAME_SPEED):
        return ""
    return f"{used:.{0 if used >= 100 else 1}f} {result.speed_source}"


def number(value: float | None, form: str = ".3g") -> str:
    """Thousands are spelt out."""
    if value is None:
        return ""
    return f"{value:.0f}" if 1e3 <= value < 1e6 else format(value, form)


class Summary(NamedTuple):
    """All that a table keeps of a result. `cells` go by column title; their findings are the
    `urgent` ones and then the `others`."""

    path: str
    concern: int
    urgency: tuple[float, ...]
    cells: dict[str, str]
    urgent: list[str]
    others: list[str]
    reason: str
    warnings: list[str]

    @classmethod
    def of(cls, result: Result) -> Summary:
        cells = {
            "verdict": result.verdict,
            "why": result.reason_code if result.verdict == UNKNOWN else "",
            "label": result.label or "",
            "machine": result.machine or "",
            "point": result.point or "",
            "time": (result.timestamp or "")[:16].replace("T", " "),
            "channel": result.channel or "",
        }
        urgent, rest = findings_words(result, all_channels=False)
        if isinstance(result, Diagnosis):
            cells["confidence"] = f"{min(result.confidence, 0.99):.0%}"
            cells["windows"] = f"{round(result.agreement * result.n_windows)}/{result.n_windows}"
            if result.disagrees:
                urgent.insert(0, "(!) lines disagree")
        else:
            cells |= {
                "read": f"{result.n_samples / result.fs:.3g} s, {result.fs / 1000:.4g} kHz",
                "RMS": f"{number(result.rms)} {result.unit or ''}".strip(),
                "peak": number(result.peak),
                "crest": number(result.crest_factor, ".1f"),
                "kurtosis": number(result.kurtosis, ".1f"),
            }
        cells |= {"mm/s": number(result.velocity_rms), "zone": result.zone or ""}
        cells |= {"rpm": _speed_words(result), "findings": "; ".join(urgent + rest)}
        remarks = (result.reason, result.warnings)
        return cls(result.path, result.concern, result.urgency, cells, urgent, rest, *remarks)


def shared_cells(summaries: Sequence[Summary]) -> dict[str, str]:
    """What all of them have in common, and a table can say once."""
    first = summaries[0].cells if summaries else {}
    return {
        title: first[title]
        for title in _SAID_ONCE
        if first.get(title) and all(s.cells.get(title) == first[title] for s in summaries)
    }


def shared_words(folder: str, shared: dict[str, str]) -> str:
    """The line that says it."""
    return "; ".join([f"in {folder}"] * bool(folder) + [" ".join(cell) for cell in shared.items()])
