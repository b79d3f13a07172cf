"""Peak memory of a fit on the paper's number of windows, and on ten times as many."""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import click
import jax
import numpy as np

from bench.relm.children import FRAME, PAPER_WINDOWS, SETTINGS
from bench.results import markdown_table
from bjax.relm.fitting import fit_ensemble
from bjax.relm.space import Layer


def fit(n):
    """MB. Few steps are taken: memory does not depend on them."""
    rng = np.random.default_rng(0)
    images, rows = rng.standard_normal((n, *FRAME.image_shape), np.float32), np.arange(n)
    folds = [(rows[rows % 4 != fold], rows[rows % 4 == fold]) for fold in range(4)]
    smallest = [[Layer(1, 16)] * 4] * 4  # all children take the memory of the largest
    labels, settings = rows % FRAME.n_classes, replace(SETTINGS, final_steps=20)
    fit_ensemble(images, labels, FRAME.n_classes, folds, settings, seed=0, architectures=smallest)
    unit = 1 if sys.platform == "darwin" else 1024
    device = jax.local_devices()[0].memory_stats() or {}
    return {
        "windows": n,
        "images": images.nbytes / 1e6,
        "process": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6,
        "accelerator": device.get("peak_bytes_in_use", 0) / 1e6,
    }


def measure():
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        results = list(pool.map(fit, [PAPER_WINDOWS, 10 * PAPER_WINDOWS]))
    rows = [[f"{value:.0f}" for value in result.values()] for result in results]
    click.echo(markdown_table(["Windows", "images, MB", "process, MB", "accelerator, MB"], rows))
    return results
