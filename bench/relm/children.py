"""The same children, first weights, batches and optimiser, in bjax and in PyTorch."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bench.peers import peer_python
from bjax.relm.batches import TrainingSet
from bjax.relm.child import LARGEST, pad
from bjax.relm.frame import Frame
from bjax.relm.settings import PRESETS
from bjax.relm.space import CHOICES, from_actions
from bjax.relm.trainer import ADAM_EPSILON, Job, learning_rates, make_trainer

PAPER_CHILDREN, PAPER_WINDOWS = 80, 6750
SETTINGS = PRESETS["paper"]
PAPER_STEPS = 10 * PAPER_WINDOWS // SETTINGS.batch_size
FRAME = Frame((32, 32, 1), n_classes=7, poolings=3, global_average=True)


def tones(n):
    """Windows of 1,024 samples folded to 32 x 32: a tone for each class, in noise."""
    rng = np.random.default_rng(0)
    labels = rng.integers(FRAME.n_classes, size=n)
    phases = 0.2 * (1 + labels[:, None]) * np.arange(1024) + rng.uniform(0, 7, (n, 1))
    windows = 0.3 * np.sin(phases) + rng.standard_normal((n, 1024))
    return windows.reshape(n, *FRAME.image_shape).astype(np.float32), labels


def workload(n_children, steps):
    data = TrainingSet(
        *tones(PAPER_WINDOWS), FRAME.n_classes, np.ones(PAPER_WINDOWS), [np.arange(PAPER_WINDOWS)]
    )
    trainer = make_trainer(data, SETTINGS, n_children * steps, seed=0, together=n_children)
    return trainer, [Job(each, 0, i) for i, each in enumerate(spread_evenly(n_children))]


def spread_evenly(count):
    """Random architectures in which each choice comes as often as the others of its kind."""
    rng = np.random.default_rng(0)
    columns = [rng.permutation(np.arange(count) % len(choices)) for choices in CHOICES]
    return [from_actions(actions) for actions in zip(*columns, strict=True)]


def time_bjax(trainer, jobs, steps):
    """Seconds, from nothing compiled, and each child's last loss on the first batch."""
    started = time.perf_counter()
    trainer.train(jobs[:1], 1)
    compiled = time.perf_counter()
    children = trainer.train(jobs, steps)
    ended = time.perf_counter()
    images, labels = (each[0] for each in next(trainer.batches.of(0, steps)))
    surprise = -np.log(trainer.population.proba(children, images))
    smoothing = SETTINGS.label_smoothing
    right = surprise[:, np.arange(len(labels)), labels].mean(1)
    losses = (1 - smoothing) * right + smoothing * surprise.mean((1, 2))
    return {"seconds": ended - started, "compile_s": compiled - started, "losses": losses.tolist()}


def time_torch(trainer, jobs, steps, modes, timed_steps):
    """A result for each mode. Steps after `timed_steps` count at the mean time of those run."""
    timed_steps = min(timed_steps, steps)
    work = {
        "images": trainer.data.images,
        "labels": trainer.data.labels,
        "rows": trainer.batches.rows(0, steps).reshape(-1, SETTINGS.batch_size)[:timed_steps],
        "rates": learning_rates(SETTINGS.learning_rate, steps)[:timed_steps],
        "decay": SETTINGS.weight_decay,
        "epsilon": ADAM_EPSILON,
        "label_smoothing": SETTINGS.label_smoothing,
        "children": len(jobs),
    }
    for index, job in enumerate(jobs):
        plain = trainer.initial(job)
        for kind, weights in (("plain", plain), ("padded", pad(plain, FRAME.shapes(LARGEST)))):
            work |= {f"{kind}{index}.{name}": value for name, value in weights.items()}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "work.npz", **work)
        command = [torch_python(), Path(__file__).with_name("torch_peer.py"), path, *modes]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    results = [json.loads(line) for line in lines.splitlines()]
    for result in results:
        others = result["other_steps_s"] * (steps - 1) / (timed_steps - 1)
        result |= {"seconds": result["first_steps_s"] + others, "timed_steps": timed_steps}
    return results


def torch_python():
    if importlib.util.find_spec("torch"):
        return sys.executable
    return peer_python("torch", ["torch==2.13.0", "numpy"])
