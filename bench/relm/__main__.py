"""RELM's speed beside PyTorch, its memory, and how well a short training ranks children."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import click
import jax
import numpy as np

from bench.data import data_folder
from bench.relm import children, memory, ranking
from bench.results import markdown_table, save_json
from bjax.relm.device import describe_device

# PyTorch and the commands run in other processes, and need room on the GPU too.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

PARTS = ("children", "run", "memory", "ranking")
GPU_MODES = ("loop", "loop-bf16", "vmap", "vmap-bf16", "grouped", "grouped-bf16")


def same_children(count, steps, torch_steps):
    on_cpu = jax.default_backend() == "cpu"
    count = count or (12 if on_cpu else children.PAPER_CHILDREN)
    steps = steps or (400 if on_cpu else children.PAPER_STEPS)
    torch_steps = torch_steps or (steps if on_cpu else 60)
    trainer, jobs = children.workload(count, steps)
    ours = children.time_bjax(trainer, jobs, steps)
    peers = children.time_torch(
        trainer, jobs, steps, ["loop"] if on_cpu else GPU_MODES, torch_steps
    )

    def row(name, result, start):
        seconds = result["seconds"]
        step = 1000 * (seconds - start) / (count * steps)
        whole = result.get("timed_steps", steps) == steps
        loss = f"{np.mean(result['losses']):.3f}" if whole else "(projected)"
        return [name, f"{seconds:.1f}", f"{step:.3f}", f"{seconds / ours['seconds']:.2f}", loss]

    rows = [row(f"bjax, compiling for {ours['compile_s']:.1f} s", ours, ours["compile_s"])]
    rows += [row(f"PyTorch {peer['mode']}", peer, peer["first_steps_s"]) for peer in peers]
    title = f"{count} children x {steps} steps"
    click.echo(markdown_table([title, "s", "ms a step", "x bjax's time", "last loss"], rows))
    return {"children": count, "steps": steps, "bjax": ours, "torch": peers}


def whole_run():
    """run-relm and its evaluation with nothing compiled, then again; on HIT, else the simulator."""
    data = [data_folder() / "hit/manifest.csv"] if "BJAX_DATA" in os.environ else []
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for out in ("first", "second"):
            command = [sys.executable, "cli.py", "run-relm", *data]
            started = time.perf_counter()
            subprocess.run(
                [*command, "--out", Path(folder, out)],
                env=os.environ | {"JAX_COMPILATION_CACHE_DIR": str(Path(folder, "compiled"))},
                check=True,
                stdout=subprocess.DEVNULL,
            )
            seconds.append(time.perf_counter() - started)
    source = "HIT" if data else "simulated recordings"
    header = ["run-relm on", "nothing compiled, s", "compiled before, s"]
    click.echo(markdown_table(header, [[source, *(f"{each:.1f}" for each in seconds)]]))
    return {"data": source, "first_s": seconds[0], "second_s": seconds[1]}


@click.command(help=f"{__doc__} PARTS default to children and run; ranking needs BJAX_DATA.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--children", "count", type=click.IntRange(1), help="Default: 12; on a GPU, 80.")
@click.option("--steps", type=click.IntRange(2), help="Of a child. Default: 400; on a GPU, 1054.")
@click.option(
    "--torch-steps",
    type=click.IntRange(2),
    help="Steps of each child that PyTorch runs; the rest are projected. 1054 runs them all.",
)
@click.option("--out", type=Path, default="runs/bench/relm")
def main(parts, count, steps, torch_steps, out):
    machine = {
        "device": describe_device(),
        "cores": os.cpu_count(),
        "platform": platform.platform(),
        "python": platform.python_version(),
    } | {name: version(name) for name in ("jax", "flax", "optax", "numpy")}
    click.echo(machine)
    measures = {
        "children": lambda: same_children(count, steps, torch_steps),
        "run": whole_run,
        "memory": memory.measure,
        "ranking": ranking.measure,
    }
    for part in parts or PARTS[:2]:
        save_json(out / f"{part}.json", machine | {part: measures[part]()})


if __name__ == "__main__":
    main()
