"""forest_numba beside its peers, on the same threads, trees and data. Ratios are peer / ours."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product

import click

from bench.forests import tables
from bench.forests.tables import FOLDER, stored
from bench.peers import peer_python
from bench.results import markdown_table, save_json

THREADS = 2
ENVIRONMENTS = {
    "onedal": ("onedal", ["scikit-learn-intelex"]),
    "fastforest": ("fastforest", ["fastforest"]),
    "tl2cgen": ("tl2cgen", ["tl2cgen", "scikit-learn"]),
    "deep_forest": ("deep-forest", ["deep-forest-py310", "numpy<2.4"]),
}
TIMES = ("fit", "batch", "one row")
HEADER = ["fit, s", "batch, ms", "one row, ms", "accuracy, %", "fit, MB"]
KINDS = ("random", "completely random")
ONEDAL_BINS = (32, 64, 256)
#: The same time can buy accuracy instead; these stay near twice the most accurate peer's speed.
MORE_TREES = {"random": 300, "completely random": 150}


def ask(measure, environment=None, **request):
    learner = request.get("learner")
    python = peer_python(*ENVIRONMENTS[learner]) if learner in ENVIRONMENTS else sys.executable
    text = json.dumps({"measure": measure, **request}, default=str)
    done = subprocess.run(
        [python, "-W", "ignore", "-m", "bench.forests.worker", text],
        # A lower limit in the caller's shell would slow the peers, or stop them.
        env=os.environ | {"OMP_NUM_THREADS": str(request.get("threads", 1))} | (environment or {}),
        check=True,
        stdout=subprocess.PIPE,
    )
    return json.loads(done.stdout.splitlines()[-1])


compare = partial(ask, "compare", threads=THREADS)


def rows_of(title, results):
    """The first of `results` is ours; each other's times come with their ratio to it."""
    ours = next(iter(results.values()))
    for name, result in results.items():
        times = [
            f"{result[key] * (1 if key == 'fit' else 1000):.3g}"
            + ("" if result is ours else f" ({result[key] / ours[key]:.1f}x)")
            for key in TIMES
        ]
        yield [title, name, *times, f"{100 * result['accuracy']:.1f}", f"{result['memory']:.0f}"]


def peers():
    for make in (tables.spectra, tables.raw, tables.digits):
        for kind in KINDS:
            run = partial(compare, kind=kind, table=stored(make))
            results = {"ours": run(learner="ours"), "scikit-learn": run(learner="sklearn")}
            for bins in ONEDAL_BINS if kind == "random" else [64]:
                results[f"oneDAL, {bins} bins"] = run(learner="onedal", max_bins=bins)
            yield from rows_of(f"{make.__name__}, {kind}", results)


def sizes():
    """One thing at a time, from 10,000 rows, 64 features, 10 classes, float32 and 2 threads."""
    changes = [{}, {"threads": 1}, {"dtype": "float64"}]
    changes += [{"rows": n} for n in (200, 100_000, 1_000_000)]
    changes += [{"features": 4}, {"features": 2048}, {"classes": 2}, {"classes": 300}]
    for change in changes:
        title = ", ".join(f"{key} {value}" for key, value in change.items()) or "base"
        threads = change.pop("threads", THREADS)
        trees = 10 if change.get("rows") == 1_000_000 else 100
        table = stored(tables.synthetic, **change)
        for kind in KINDS:
            run = partial(compare, kind=kind, table=table, threads=threads, n_estimators=trees)
            results = {"ours": run(learner="ours"), "oneDAL": run(learner="onedal", max_bins=64)}
            if kind != "random":
                results["scikit-learn"] = run(learner="sklearn")
            yield from rows_of(f"{title}, {kind}", results)


def more_trees():
    """Beside the most accurate peers, with our usual trees and with more."""
    changes = [{}, {"rows": 200}, {"classes": 2}, {"features": 4}]
    cases = [(tables.digits, {}), (tables.raw, {}), *((tables.synthetic, c) for c in changes)]
    for (make, change), kind in product(cases, KINDS):
        table = stored(make, **change)
        run = partial(compare, kind=kind, table=table)
        results = {
            "ours": run(learner="ours"),
            f"ours, {MORE_TREES[kind]} trees": run(learner="ours", n_estimators=MORE_TREES[kind]),
            "oneDAL": run(learner="onedal", max_bins=64),
            "scikit-learn": run(learner="sklearn"),
        }
        if kind == "random":
            results["fastforest"] = run(learner="fastforest")
        yield from rows_of(f"{table.stem}, {kind}", results)


def compiled():
    """Prediction beside tl2cgen, on the tables whose forests it compiles in about a minute."""
    for make in (tables.digits, tables.spectra):
        run = partial(compare, kind="random", table=stored(make))
        results = {"ours": run(learner="ours"), "tl2cgen": run(learner="tl2cgen")}
        yield from rows_of(make.__name__, results)


def cascade():
    run = partial(compare, kind="cascade", table=stored(tables.spectra, rows=2000))
    shape = {"n_random_forests": 2, "n_completely_random_forests": 2, "min_layers": 2}
    results = {
        "ours": run(learner="ours", max_layers=2, **shape),
        "Deep-Forest": run(learner="deep_forest", layers=2),
    }
    yield from rows_of("two layers of 2 + 2 forests", results)


def screening():
    for make, size in ((tables.digits, {}), (tables.synthetic, {"rows": 5000})):
        run = partial(compare, learner="ours", kind="cascade", table=stored(make, **size))
        yield from rows_of(make.__name__, {"on": run(screening=True), "off": run(screening=False)})


def scan():
    cases = {
        "separate windows": stored(tables.shuffled, rows=200),
        "a hop of 64": stored(tables.overlapping, rows=200, hop=64),
    }
    for title, table in cases.items():
        run = partial(compare, kind="scan", table=table, max_patches=20_000)
        yield from rows_of(
            title, {"ours": run(learner="ours"), "scikit-learn": run(learner="sklearn")}
        )


def full_size():
    result = ask("full_size", table=stored(tables.raw, rows=58_577, hop=1), threads=THREADS)
    accuracy, memory = f"{100 * result['accuracy']:.1f}", f"{result['memory']:.0f}"
    yield ["58,577 windows", "ours", f"{result['fit']:.3g}", "", "", accuracy, memory]


def start_up():
    with tempfile.TemporaryDirectory() as cache:
        for title in ("nothing compiled", "a later process"):
            for step, seconds in ask("start_up", {"NUMBA_CACHE_DIR": cache}).items():
                yield [title, step, f"{seconds:.2f}", "", "", "", ""]


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (peers, sizes, more_trees, compiled, cascade, screening, scan, full_size, start_up)
}


@click.command(help=f"{__doc__} With no PARTS, all run.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts):
    for name in parts or PARTS:
        rows = list(PARTS[name]())
        save_json(FOLDER / f"{name}.json", rows)
        click.echo(markdown_table([name, "", *HEADER], rows) + "\n")


if __name__ == "__main__":
    main()
