"""WDBM, trained at steady speed, beside `inspect` on recordings whose speed changes.

Run it with `python -m bench.accuracy.run_ups`.
"""

import click
import numpy as np

import bjax
from bench.naming.sets import labelled
from bench.results import markdown_table
from bench.tracking.cases import SECONDS, SIMULATED, cases

PROFILES = ("steady", "run-up")


def _training(name: str) -> list[bjax.Recording]:
    """Of a real set, what follows the seconds that are played back."""
    if name == SIMULATED:
        return bjax.simulated_recordings()
    return [r.excerpt(round(SECONDS * r.fs), r.n_samples) for r in labelled(name)]


def main() -> None:
    rows = []
    for name in (SIMULATED, "CWRU drive end", "HIT"):
        model = bjax.train(_training(name), jobs=1, most_windows=200)
        for profile in PROFILES:
            recordings = [case.recording for case in cases(name, profile)]
            right = []
            for r in recordings:
                result = model.diagnose(r, jobs=1)
                guess = max(result.probabilities, key=result.probabilities.get)
                answers = bjax.inspect(r).verdict, result.verdict, guess
                right.append([answer == r.label for answer in answers])
            rows.append([name, profile, len(right), *(f"{x:.0%}" for x in np.mean(right, axis=0))])
    header = ["Set", "Speed", "Recordings", "`inspect`", "`diagnose`", "its best guess"]
    click.echo(markdown_table(header, rows))


if __name__ == "__main__":
    main()
