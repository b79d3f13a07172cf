"""A line a recording in the terminal, worst first."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells
from rich.text import Text

from bjax.diagnosis.batch import Failure
from bjax.errors import printable
from bjax.report.names import short_names
from bjax.report.summary import Summary, shared_cells, shared_words
from bjax.report.terminal import say, terminal_width

_STYLES = ("green", "yellow", "bold red")
_NAMED_A_REMARK = 3
_NUMBERS = {"confidence", "windows", "RMS", "peak", "crest", "kurtosis", "mm/s"}
#: What a narrow terminal does without, first to last. The remarks spell out `why`.
_SPARED = (
    *("why", "peak", "read", "label", "channel", "crest", "windows", "kurtosis"),
    *("time", "machine", "point", "RMS"),
)
_FINDINGS_SHARE = 0.33  # of a terminal's width: at 80 columns, one fault with its line
_NAME_SHARE = 0.35  # of a terminal's width; a longer name wraps
_GAP = "  "


def print_verdicts(results: Sequence[Summary | Failure]) -> None:
    """Remarks follow the table, each once; failures go to standard error."""
    done = [result for result in results if isinstance(result, Summary)]
    done.sort(key=lambda summary: summary.urgency, reverse=True)
    width, paths = terminal_width(), [summary.path for summary in done]
    # A program that reads the table needs whole paths.
    folder, names = short_names(paths) if width else ("", dict(zip(paths, paths, strict=True)))
    # A manifest may list a file once for each of its channels.
    repeated = {path for path, count in Counter(paths).items() if count > 1}
    if done:
        rows = [{"recording": names[summary.path]} | summary.cells for summary in done]
        titles = [title for title in rows[0] if any(row[title] for row in rows)]
        alike = shared_cells(done)
        needless = [title for title in _SPARED if title != "channel" or not repeated]
        widths = _widths([t for t in titles if t not in alike], rows, width, needless)
        _print_rows(widths, rows, done)
        counts = Counter(row["verdict"] for row in rows)
        say()
        say(", ".join(f"{count} {verdict}" for verdict, count in counts.items()), "bold")
        if folder or alike:
            say(shared_words(folder, alike))
        if spared := [title for title in titles if title not in (*alike, *widths, "why")]:
            say(f"A wider terminal also shows: {', '.join(spared)}", "dim")
    remarked = defaultdict(list)
    for summary in done:
        channel = summary.cells["channel"] if summary.path in repeated else ""
        for warning in summary.warnings:
            remarked[warning].append(names[summary.path] + f" ({channel})" * bool(channel))
    for warning, named in remarked.items():
        more = len(named) - _NAMED_A_REMARK
        listed = ", ".join(named[:_NAMED_A_REMARK]) + (f" and {more} more" if more > 0 else "")
        say(f"{listed}: {warning}", "yellow")
    for failure in results:
        if isinstance(failure, Failure):
            say(f"Error: {failure.error}", "red", stderr=True)


def _widths(
    titles: list[str], rows: list[dict[str, str]], room: int | None, needless: list[str]
) -> dict[str, int]:
    """The columns that fit in `room`, if need be without the `needless`, and their widths."""
    full = {t: max(map(cell_len, {t, *(printable(row[t]) for row in rows)})) for t in titles}
    if room is None:
        return full
    limits = {"recording": int(_NAME_SHARE * room), "findings": int(_FINDINGS_SHARE * room)}
    widths = {title: min(width, limits.get(title, width)) for title, width in full.items()}

    def spare() -> int:
        return room - sum(widths.values()) - len(_GAP) * (len(widths) - 1)

    for title in needless:
        if spare() < 0:
            widths.pop(title, None)
    for title in ("recording", "findings"):
        if title in widths:
            widths[title] = max(len(title), min(full[title], widths[title] + spare()))
    return widths


def _print_rows(
    widths: dict[str, int], rows: list[dict[str, str]], summaries: list[Summary]
) -> None:
    """Not with rich's Table, which is too slow for thousands of rows."""

    say(
        _GAP.join(_aligned(title, title, width) for title, width in widths.items()).rstrip(), "bold"
    )
    say(
        "\N{BOX DRAWINGS LIGHT HORIZONTAL}" * (sum(widths.values()) + len(_GAP) * (len(widths) - 1))
    )
    printed = []
    for row, summary in zip(rows, summaries, strict=True):
        columns = {
            title: _wrapped(title, printable(row[title]), width, summary)
            for title, width in widths.items()
        }
        for number in range(max(map(len, columns.values()))):
            name, verdict, *rest = (
                _aligned(title, "".join(lines[number : number + 1]), widths[title])
                for title, lines in columns.items()
            )
            line = Text.assemble(
                name, _GAP, (verdict, _STYLES[summary.concern]), _GAP, _GAP.join(rest)
            )
            line.rstrip()
            printed.append(line)
    say(Text("\n").join(printed))


def _wrapped(title: str, text: str, width: int, summary: Summary) -> list[str]:
    """Findings take the lines that the urgent ones or the first need; the rest are counted."""
    if cell_len(text) <= width:
        return [text]
    if title != "findings":
        return chop_cells(text, width)

    def showing(count: int) -> list[str]:
        words = "; ".join(summary.urgent + summary.others[:count])
        more = f" +{len(summary.others) - count}" * (count < len(summary.others))
        return textwrap.wrap(printable(words + more), width)

    options = [showing(count) for count in range(not summary.urgent, len(summary.others) + 1)]
    return min(reversed(options), key=len)


def _aligned(title: str, text: str, width: int) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if title in _NUMBERS else text + padding
