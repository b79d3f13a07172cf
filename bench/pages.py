"""The size of a report on many recordings, and how long Chromium takes to open and sort it."""

import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bjax
from bench.browser import start_chromium
from bench.results import markdown_table
from bjax.report.recordings_page import RecordingsPage

COUNTS, REPEATS = (1, 1_000, 10_000, 100_000), 3
# Milliseconds from asking for the page until its table works and its first plot is painted.
OPENED = """const done = arguments[0];
plots[0].fit();
requestAnimationFrame(() => setTimeout(() => done(performance.now())));"""
SORTED = """const start = performance.now();
document.querySelector(".listing th").click();
document.body.offsetHeight;
return performance.now() - start;"""


def survey(count):
    """Simulated results, repeated under new names, each with a reason of its own."""
    results = [bjax.inspect(r) for r in bjax.simulated_recordings(bearings=1)]
    for number in range(count):
        like = results[number % len(results)]
        name = f"plant/line {number % 20}/pump_{number:06}_drive_end.wav"
        yield replace(like, path=name, reason=f"{like.reason} ({number})")


def timed(path):
    """Seconds to open and to sort it, in a new browser, which has no script compiled yet."""
    with tempfile.TemporaryDirectory() as profile:
        browser = start_chromium(profile) or sys.exit("This needs Chromium and ChromeDriver.")
        with browser:
            browser.get(path.as_uri())
            return browser.execute_async_script(OPENED) / 1e3, browser.execute_script(SORTED) / 1e3


def rows(folder):
    for count in COUNTS:
        page, path = RecordingsPage(), folder / f"{count}.html"
        for result in survey(count):
            page.add(result)
        page.write(path)
        seconds = map(statistics.median, zip(*(timed(path) for _ in range(REPEATS)), strict=True))
        text = path.read_text("utf-8")
        listed = text.count("<tr data-notes"), text.count('<section class="recording"')
        size = f"{path.stat().st_size / 1e6:.1f}"
        yield [
            f"{count:,}",
            *(f"{n:,}" for n in listed),
            size,
            *(f"{t:.2f}" for t in seconds),
        ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["recordings", "rows", "with plots", "MB", "opens in, s", "sorts in, s"]
        print(markdown_table(header, rows(Path(scratch))))
