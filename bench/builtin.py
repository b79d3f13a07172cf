"""The built-in model beside its controls: rules, one plain forest and RELM on the same rows."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import click
import numpy as np
from sklearn.preprocessing import QuantileTransformer

from bench.naming.__main__ import GIVEN
from bench.naming.scoring import OUTCOMES, shares
from bench.naming.sets import NAMING_SETS, labelled
from bench.results import markdown_table
from bjax.diagnosis.examination import examine
from bjax.dsp.measurement import measure
from bjax.machine.faults import FAULTS
from bjax.model import builtin
from bjax.training.builtin import MACHINES, Examples, simulated_examples
from forest_numba import WeightedRandomForestClassifier


def rules(examples: Examples):
    """No learning: a family is a bearing's unless the machine's lines explain it or it is an echo.

    Geometry places it; with none, sidebands make it an inner race's.
    """

    def classify(columns):
        off_machine = ~(columns["from_shaft"] < 0.003) & (columns["from_mains"] > 0.003)
        leads = np.max([columns[f"{kind}_lead"] for kind in ("fundamental", "carrier")], axis=0) < 0
        own = off_machine & leads & (columns["first_leads"] > -3) & ~(columns["order"] < 2.3)
        kinds = np.where(columns["first_pair_lead"] > -10, "inner", "outer")
        hot = np.where(own, kinds, builtin.SOUND)[:, None] == np.array(builtin.CLASSES)
        any_fault = np.isin(builtin.CLASSES, FAULTS) / len(FAULTS)
        placed = own & ~np.isnan(columns["from_any_fault"])
        return 0.95 * np.where(placed[:, None], any_fault, hot)

    return mock.patch("bjax.diagnosis.lines.classify_families", classify)


def plain_forest(examples: Examples):
    """Full-grown, with no limit on its size."""
    forest = WeightedRandomForestClassifier(weighting="uniform", random_state=0, n_jobs=-1)
    forest.fit(builtin.scan_input(examples.rows), examples.classes)
    return _answering(lambda rows: forest.predict_proba(builtin.scan_input(rows)))


def relm(examples: Examples):
    """Each row is an image 8 values wide, with a second channel for what is not known."""
    from bjax.relm.fitting import fit_ensemble
    from bjax.relm.settings import RELMSettings

    ranks = QuantileTransformer(n_quantiles=64, random_state=0).fit(examples.rows)

    def images(rows):
        both = np.stack([np.nan_to_num(ranks.transform(rows), nan=0.5), np.isnan(rows)], axis=-1)
        padded = np.pad(both, ((0, 0), (0, -rows.shape[1] % 8), (0, 0)))
        return padded.reshape(len(rows), -1, 8, 2).astype(np.float32)

    halves = [np.flatnonzero(examples.machines % 2 == k) for k in range(2)]
    settings = RELMSettings(
        trials=8, search_steps=100, final_steps=2000, batch_size=128, poolings=1,
        input_noise=0.1, line_swaps=0, label_smoothing=0,
    )  # fmt: skip
    classes, folds = len(builtin.CLASSES), [halves, halves[::-1]]
    ensemble = fit_ensemble(
        images(examples.rows), examples.classes, classes, folds, settings, seed=0
    )
    return _answering(lambda rows: ensemble.predict_proba(images(rows)))


def _answering(predict):
    return mock.patch.object(builtin, "deep_forest", predict)


CONTROLS = {
    "wdbm": lambda examples: _answering(builtin.deep_forest),
    "rules": rules,
    "forest": plain_forest,
    "relm": relm,
}


@click.command(help=__doc__)
@click.option("--control", "names", multiple=True, type=click.Choice(CONTROLS), default=CONTROLS)
@click.option("--without", multiple=True, type=click.Choice(NAMING_SETS), help="A set to skip.")
@click.option("--examples", "kept", type=Path, default="runs/bench/builtin/examples.npz")
def main(names, without, kept):
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.savez(kept, **simulated_examples(range(MACHINES))._asdict())
    examples = Examples(**np.load(kept))
    sets = [labelled(name) for name in NAMING_SETS if name not in without]
    measured = {
        given: [[measure(replace(r, **GIVEN[given])) for r in each] for each in sets]
        for given in ("speed and bearing", "speed alone", "nothing")
    }
    rows = []
    for name in names:
        started = time.perf_counter()
        with CONTROLS[name](examples):
            for given, by_set in measured.items():
                pairs = [
                    [(m.recording.label, examine(m).decision.verdict) for m in ms] for ms in by_set
                ]
                rows.append([given, name, *shares(pairs)])
        print(f"{name}: {time.perf_counter() - started:.0f} s", file=sys.stderr)
    rows.sort(key=lambda row: list(measured).index(row[0]))
    click.echo(markdown_table(["Given", "Learner", *OUTCOMES], rows))


if __name__ == "__main__":
    main()
