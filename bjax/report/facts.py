"""Results as rows and lines of a page or a notebook."""

from __future__ import annotations

from collections.abc import Collection

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Diagnosis, Result
from bjax.diagnosis.traces import Traces
from bjax.machine.faults import DAMAGED, LINE_NAMES
from bjax.report.summary import Summary, kind_words, number
from bjax.report.table import Cell, Row

_NOT_LISTED = ("why", "peak")  # The reason and the crest factor say as much.
_LABELS_SHOWN = 3
_MOST_FINDINGS = 16  # so that a recording and its plots fit a sheet of paper


def summary_row(summary: Summary, name: Cell, shared: Collection[str]) -> Row:
    """Its row of a list, less the `shared` columns. The reason and the remarks are the notes."""
    cells: dict[str, str | Cell] = {"recording": name, "verdict": "", "findings": ""}
    cells |= {t: text for t, text in summary.cells.items() if t not in (*shared, *_NOT_LISTED)}
    cells["verdict"] = Cell(summary.cells["verdict"], summary.concern)
    cells["remarks"] = str(len(summary.warnings) or "")
    whole_path = [summary.path] * name.text.startswith("…")
    return Row(cells, tuple(dict.fromkeys([*whole_path, summary.reason, *summary.warnings])))


def failure_row(failure: Failure, name: str) -> Row:
    """The row of a recording that could not be used."""
    return Row({"recording": name, "verdict": Cell("error", concern=1)}, (failure.error,))


def levels_words(result: Result) -> list[str]:
    """Lines on where and what was read, on the overall levels, and on a model's opinion."""
    read = [result.machine, result.point, (result.timestamp or "").replace("T", " ")]
    read += [f"{result.n_samples / result.fs:.3g} s at {result.fs:g} Hz"]
    read += [result.channel and f"channel {result.channel}"]
    levels = [f"RMS {number(result.rms)}, peak {number(result.peak)} {result.unit or ''}".strip()]
    if result.kurtosis:
        levels.append(f"crest factor {result.crest_factor:.1f}, kurtosis {result.kurtosis:.1f}")
    if result.velocity_rms is not None:
        zone = f", zone {result.zone}" if result.zone else ""
        levels.append(f"velocity {result.velocity_rms:.3g} mm/s RMS{zone}")
    lines = [" · ".join(filter(None, read + levels))]
    if isinstance(result, Diagnosis):
        ranked = sorted(result.probabilities.items(), key=lambda item: -item[1])[:_LABELS_SHOWN]
        chances = ", ".join(f"{label} {chance:.0%}" for label, chance in ranked)
        agreeing = f"{round(result.agreement * result.n_windows)} of {result.n_windows}"
        lines.append(
            f"Model: {chances}; {agreeing} windows agree. The lines alone: "
            f"{result.evidence.verdict} ({result.evidence.reason})."
        )
    return lines


def stated_and_measured(result: Result, traces: Traces | None) -> list[Row]:
    """The speed, the bearings, and each fault's first line where it is due and where it is."""
    stated = f"{result.stated_rpm:g} rpm" if result.stated_rpm else "none"
    if traces and traces.speed_range_rpm:
        stated = "{:g} to {:g} rpm".format(*traces.speed_range_rpm)
    measured = "not measured"
    if result.speed_rpm and result.speed_source != "stated":
        measured = f"{result.speed_rpm:.5g} rpm, from the {result.speed_source}"
    fitting = dict.fromkeys(f.bearing for f in result.findings if f.bearing and f.kind in DAMAGED)
    bearings = "; ".join(bearing.replace(",", ", ") for bearing in result.bearings) or "none"
    rows = [
        ("speed", stated, measured),
        ("bearing", bearings, f"the lines fit {', '.join(fitting)}" if fitting else ""),
    ]
    if orders := next((f.estimated_orders for f in result.findings if f.estimated_orders), None):
        spelt = ", ".join(f"{name.upper()} {order:.4g}" for name, order in orders.items())
        rows.append(("orders", "bounded by the designation", f"estimated: {spelt}"))
    evidence = result.evidence
    for fault, name in LINE_NAMES.items():
        due, comb, found = evidence.expected_hz.get(fault), evidence.combs.get(fault), ""
        if comb and comb.harmonics_db[0] >= evidence.threshold_db:
            found = f"{_place(comb.frequency_hz, result)}, {comb.harmonics_db[0]:.0f} dB"
            found = "nearest: " * (fault not in (evidence.verdict, *evidence.also)) + found
        if due or found:
            rows.append((name, _place(due, result) if due else "", found or "no clear line"))
    return [Row(dict(zip(("", "stated", "measured"), row, strict=True))) for row in rows]


def _place(hz: float, result: Result) -> str:
    order = f", order {60 * hz / result.speed_rpm:.4g}" if result.speed_rpm else ""
    return f"{hz:.1f} Hz{order}"


def findings_rows(result: Result) -> list[Row]:
    """The foremost findings by channel, the channel that shows most leading."""
    shown = result.findings[:_MOST_FINDINGS]
    channels = list(dict.fromkeys(finding.channel for finding in shown))
    named = len({result.channel, *channels} - {None}) > 1
    rows = [
        Row(
            {
                "channel": finding.channel * named,
                "finding": Cell(kind_words(finding), 2 if finding.kind in DAMAGED else None),
                "Hz": f"{finding.frequency_hz:.1f}" if finding.frequency_hz else "",
                "order": f"{finding.order:.3f}" if finding.order else "",
                "dB": f"{finding.level_db:.0f}",
                "bearing": finding.bearing or "",
            }
        )
        for finding in sorted(shown, key=lambda finding: channels.index(finding.channel))
    ]
    more = len(result.findings) - len(shown)
    return rows + [Row({"finding": f"and {more} more"})] * bool(more)
