"""A line a recording in the terminal, worst first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Diagnosis, Result

_STYLES = ("green", "yellow", "bold red")
_NAMED_A_REMARK = 3
_SAID_ONCE = ("read", "channel")  # if all recordings agree, which leaves room for their names


def _number(value: float | None, form: str = ".3g") -> str:
    return "" if value is None else format(value, form)


def summary_cells(result: Result) -> dict[str, str]:
    """Column title to text, for the terminal and the page alike."""
    evidence = result.evidence
    lines = f"{evidence.leading.score_db:.0f} dB" if evidence.names_a_fault else ""
    cells = {"recording": result.path, "verdict": result.verdict}
    if isinstance(result, Diagnosis):
        return cells | {
            "fault lines": f"{evidence.verdict} {lines}".strip() + " (!)" * result.disagrees,
            "confidence": f"{min(result.confidence, 0.99):.0%}",
            "windows": f"{round(result.agreement * result.n_windows)}/{result.n_windows}",
        }
    return cells | {
        "channel": result.channel or "",
        "lines": f"{evidence.leading.frequency_hz:.1f} Hz, {lines}" if lines else "",
        "read": f"{result.n_samples / result.fs:.3g} s, {result.fs / 1000:g} kHz",
        "RMS": f"{result.rms:.3g} {result.unit or ''}".strip(),
        "peak": _number(result.peak),
        "crest": _number(result.crest_factor, ".1f"),
        "kurtosis": _number(result.kurtosis, ".1f"),
        "mm/s": _number(result.velocity_rms),
    }


class Line(NamedTuple):
    urgency: tuple[float, ...]
    cells: dict[str, str]
    warnings: list[str]

    @classmethod
    def of(cls, result: Result) -> Line:
        return cls(result.urgency, summary_cells(result), result.warnings)


def print_verdicts(results: Sequence[Line | Failure]) -> None:
    """Remarks follow the table, each once; failures go to standard error."""
    if not results:
        return
    from bjax.report.terminal import plain, print_table, say

    lines = sorted(
        (r for r in results if isinstance(r, Line)), key=lambda r: r.urgency, reverse=True
    )
    if lines:
        titles = [title for title in lines[0].cells if any(line.cells[title] for line in lines)]
        alike = [
            t for t in _SAID_ONCE if t in titles and len({line.cells[t] for line in lines}) == 1
        ]
        titles = [title for title in titles if title not in alike]
        rows = (
            [
                plain(line.cells[title], _STYLES[int(line.urgency[0])] * (title == "verdict"))
                for title in titles
            ]
            for line in lines
        )
        print_table(titles, rows, left=3)
        counts = Counter(line.cells["verdict"] for line in lines)
        say()
        say(", ".join(f"{count} {verdict}" for verdict, count in counts.items()), "bold")
        if alike:
            say("; ".join(f"{title} {lines[0].cells[title]}" for title in alike))
    remarked = defaultdict(list)
    for line in lines:
        for warning in line.warnings:
            remarked[warning].append(line.cells["recording"])
    for warning, paths in remarked.items():
        more = len(paths) - _NAMED_A_REMARK
        names = ", ".join(paths[:_NAMED_A_REMARK]) + (f" and {more} more" if more > 0 else "")
        say(f"{names}: {warning}", "yellow")
    for failure in results:
        if isinstance(failure, Failure):
            say(f"Error: {failure.error}", "red", stderr=True)
