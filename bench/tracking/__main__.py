"""Verdicts at a changing speed, with a tacho and without, and the speed's error against a peer."""

from collections import defaultdict
from dataclasses import replace

import click
import numpy as np
from scipy.io import loadmat

import bjax
from bench.naming.scoring import OUTCOMES, counts, shares
from bench.naming.sets import labelled
from bench.results import markdown_table
from bench.tracking.cases import PLAYED_SETS, PROFILES, SIMULATED, cases, played
from bench.tracking.errors import speed_errors
from bjax.dsp.measurement import measure
from bjax.dsp.speed.motion import follow_shaft
from bjax.recordings.tacho import Tacho

PARTS = ("verdicts", "errors", "turbine", "stated", "models")
STATED = {
    "2% high": lambda rpm: {"speed_rpm": 1.02 * rpm},
    "10% high": lambda rpm: {"speed_rpm": 1.1 * rpm},
    "5/6": lambda rpm: {"speed_rpm": 5 / 6 * rpm},
    "twice": lambda rpm: {"speed_rpm": 2 * rpm},
    "in Hz": lambda rpm: {"speed_rpm": rpm / 60},
    "a range": lambda rpm: {"speed_rpm": None, "speed_range_rpm": (0.7 * rpm, 1.2 * rpm)},
    "the bearing": lambda rpm: {"speed_rpm": None},
    "nothing": lambda rpm: {"speed_rpm": None, "orders": None},
}


def verdict_tables(names):
    pairs = defaultdict(list)
    for name in (*names, SIMULATED):
        for profile in PROFILES:
            for case in cases(name, profile):
                for tacho, recording in (("no", case.recording), ("yes", case.with_tacho)):
                    verdict = bjax.inspect(recording).verdict
                    pairs[name, profile, tacho].append((recording.label, verdict))
    overall = [
        [group, profile, tacho, *shares([pairs[name, profile, tacho] for name in members])]
        for group, members in (("Played back", names), (SIMULATED, [SIMULATED]))
        for tacho in ("no", "yes")
        for profile in PROFILES
    ]
    header = ["Set", "Speed", "Tacho", *OUTCOMES]
    by_set = [[*key, *counts(found)] for key, found in pairs.items() if key[0] != SIMULATED]
    return [markdown_table(header, overall), markdown_table(header, by_set)]


def error_table(names):
    found = defaultdict(list)
    for name in (*names, SIMULATED):
        for profile in list(PROFILES)[1:]:
            for tracker, errors in speed_errors(list(cases(name, profile)), profile).items():
                found[name, tracker].append(errors)
    rows = []
    for key, parts in found.items():
        errors, seconds = np.concatenate(parts).T
        figures = (
            f"{np.median(errors):.2%}",
            f"{errors.mean():.2%}",
            f"{np.mean(errors < 0.01):.0%}",
        )
        rows.append([*key, *figures, f"{1000 * seconds.mean():.1f}"])
    header = ["Set", "Tracker", "median error", "mean error", "within 1%", "CPU ms"]
    return [markdown_table(header, rows)]


def turbine_table(names):
    rows = []
    for recording in labelled("Turbine"):
        pulses = loadmat(recording.path)["tach"].ravel()
        both = replace(recording, tacho=Tacho("times", pulses, pulses_per_turn=2)), recording
        results, motions = [bjax.inspect(r) for r in both], [follow_shaft(r) for r in both]
        true, followed = (
            r.speed_rpm * m.relative_speeds for r, m in zip(results, motions, strict=True)
        )
        error = np.median(np.abs(followed / true - 1))
        change = np.ptp(true) / true.mean()
        day = f"{recording.timestamp:%Y-%m-%d}"
        rows.append([day, f"{change:.1%}", *(r.verdict for r in results), f"{error:.2%}"])
    return [markdown_table(["Turbine", "change", "with tacho", "without", "median error"], rows)]


def stated_table(names):
    """Whole steady recordings, with the speed stated wrongly or not at all."""
    rows = []
    for name in names:
        truths = [(r, measure(r).shaft.hz) for r in labelled(name)]
        for given, changed in STATED.items():
            found = [(measure(replace(r, **changed(r.speed_rpm))).shaft, hz) for r, hz in truths]
            errors = np.array([abs(s.hz / hz - 1) for s, hz in found if s.source == "signal"])
            right, wrong = np.sum(errors < 0.01), np.sum(errors >= 0.01)
            rows.append([name, given, right, wrong, len(found) - len(errors)])
    return [markdown_table(["Set", "Given", "within 1%", "wrong", "not found"], rows)]


def model_table(names):
    """WDBM learns each rig's other speeds, all steady, and diagnoses run-ups about the one left."""
    rows = []
    for name in names:
        pairs, whole = defaultdict(list), labelled(name)
        groups = np.rint([r.speed_rpm / 25 for r in whole])
        for group in np.unique(groups):
            model = bjax.train(
                [r for r, g in zip(whole, groups, strict=True) if g != group], jobs=1
            )
            for recording in (r for r, g in zip(whole, groups, strict=True) if g == group):
                steady, run_up = (played(recording, p) for p in ("steady", "run-up"))
                for key, result in {
                    "WDBM, steady": model.diagnose(steady.recording),
                    "WDBM, run-up": model.diagnose(run_up.recording),
                    "WDBM, run-up with tacho": model.diagnose(run_up.with_tacho),
                    "inspect, run-up": bjax.inspect(run_up.recording),
                }.items():
                    pairs[key].append((recording.label, result.verdict))
        rows += [[name, key, *counts(found)] for key, found in pairs.items()]
    return [markdown_table(["Set", "Judge", *OUTCOMES], rows)]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--without", multiple=True, type=click.Choice(PLAYED_SETS), help="A set to skip.")
def main(parts, without):
    names = [name for name in PLAYED_SETS if name not in without]
    tables = dict(
        zip(
            PARTS,
            (verdict_tables, error_table, turbine_table, stated_table, model_table),
            strict=True,
        )
    )
    for part in parts or PARTS:
        click.echo("\n\n".join(tables[part](names)) + "\n")


if __name__ == "__main__":
    main()
