"""Time each command in a new process, and each function warm, on small and large inputs."""

import math
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import click
import numpy as np
import scipy.fft
import soundfile

import bjax
from bench.forests.worker import seconds
from bench.peers import peer_python
from bench.results import markdown_table, save_json
from bench.speed import inputs
from bjax.dsp.modulation_map import map_modulation
from bjax.dsp.speed.motion import Motion
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources

KNOWN = {"rpm": 1500, "bearing": "6205"}
OPTIONS = [f"--{name}={value}" for name, value in KNOWN.items()]
# A child's own account of its memory: the system's would include this process's at the fork.
MEASURED = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1], file=sys.stderr))
from bjax.commands import main
main()
"""


def command(title, *words, repeats=1):
    """A row for the fastest of so many new processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        line = [sys.executable, "-c", MEASURED, *map(str, words)]
        remarks = subprocess.run(line, capture_output=True, text=True, check=True).stderr
        times.append(time.perf_counter() - start)
    peak = int(remarks.split(" kB")[0].split()[-1])
    return [title, f"{min(times):.2f}", "", f"{peak / 1000:.0f}"]


def function(title, call, signal_seconds=None):
    took = seconds(call)
    return [title, f"{took:.3g}", f"{signal_seconds / took:.0f}" if signal_seconds else "", ""]


@cache
def model_file(folder, method):
    bjax.train(inputs.survey(4, 3), method).save(folder / f"{method}.bjax")
    return folder / f"{method}.bjax"


def commands(folder):
    one = inputs.wav(folder, 10)
    yield command("--help", "--help", repeats=3)
    yield command("inspect, one 10 s file", "inspect", one, *OPTIONS, repeats=3)
    for method in ("wdbm", "relm"):
        words = ["diagnose", model_file(folder, method), one, *OPTIONS]
        yield command(f"diagnose, {method}, one 10 s file", *words, repeats=2)
    yield command("run-wdbm on the simulator", "run-wdbm", "--out", folder / "run")


def functions(folder):
    models = {m: bjax.load_model(model_file(folder, m)) for m in ("wdbm", "relm")}
    singles = {"inspect": bjax.inspect} | {f"diagnose, {m}": models[m].diagnose for m in models}
    batches = [bjax.inspect_all, *(model.diagnose_all for model in models.values())]
    home = inputs.fleet(folder, 100, 10)
    for (name, one), many in zip(singles.items(), batches, strict=True):
        one(inputs.signal(1), fs=inputs.FS, **KNOWN)
        for length in (1, 10, 1000):
            call = partial(one, inputs.signal(length), fs=inputs.FS, **KNOWN)
            yield function(f"{name}, {length} s", call, length)
        yield function(f"{name}, 100 files of 10 s", lambda f=many: list(f(home, **KNOWN)), 1000)
    for method, model in models.items():
        yield function(f"save, {method}", partial(model.save, folder / "copy.bjax"))
        yield function(f"load_model, {method}", partial(bjax.load_model, folder / "copy.bjax"))


def fleet(folder):
    """From a new process, beside the floor: loading each file and one FFT of it, on one thread."""
    home = inputs.fleet(folder, 1000, 10)

    def floor():
        for path in home.iterdir():
            scipy.fft.rfft(soundfile.read(path, dtype="float32")[0])

    models = {f"diagnose, {m}": ["diagnose", model_file(folder, m)] for m in ("wdbm", "relm")}
    least = min(seconds(floor) for _ in range(3))
    yield ["load and one FFT, 1000 files of 10 s", f"{least:.2f}", "", ""]
    for title, words in ({"inspect": ["inspect"]} | models).items():
        yield beside(command(title, *words, home, *OPTIONS, "--json", repeats=2), least)


def beside(row, floor):
    """The row, with its time also as a multiple of `floor`."""
    return [row[0], f"{row[1]} ({float(row[1]) / floor:.1f}x)", *row[2:]]


def modulation(folder):
    """On one thread, beside openconmo's fast kurtogram down to the same narrowest band. That gives
    each band's kurtosis, and the map also its envelope spectrum."""
    peer = [peer_python("openconmo", ["openconmo"]), "-m", "bench.speed.kurtogram_peer"]
    for length, fs in ((1, 12_000), (10, 12_000), (10, 51_200), (100, 25_600)):
        samples, ends = inputs.signal(length, fs).astype(np.float64), np.array([0, length])
        np.save(path := folder / "signal.npy", samples)
        call = partial(map_modulation, samples, fs, Motion(ends, ends), 25, 1100)
        widths = np.diff(call()[1].bands)
        levels = round(math.log2(widths.max() / widths.min()))
        ours = seconds(call)
        theirs = float(subprocess.check_output([*peer, path, str(fs), str(levels)]))
        title = f"{length} s at {fs / 1000:g} kHz"
        yield [f"modulation map, {title}", f"{ours:.3g}", f"{length / ours:.0f}", ""]
        yield beside([f"kurtogram, {title}", f"{theirs:.3g}", f"{length / theirs:.0f}", ""], ours)


def training(folder):
    for classes, length in ((2, 1), (4, 3), (4, 30), (40, 3)):
        data = inputs.survey(classes, length)
        title = f"train, wdbm, {classes} classes, {len(data)} recordings of {length} s"
        yield function(title, partial(bjax.train, data), len(data) * length)


def formats(folder):
    for extension, write in inputs.WRITERS.items():
        length = 10 if extension in ("xlsx", "uff") else 100
        write(path := folder / f"signal.{extension}", inputs.signal(length))
        [source] = find_sources(path, Metadata(inputs.FS))
        yield function(f"read {length} s of {extension}", source.load, length)


def scale(folder):
    diagnose = ["diagnose", model_file(folder, "wdbm"), *OPTIONS, "--json"]
    slow = ["--rpm=5", "--bearing=6205", "--json"]
    yield command(
        "inspect 600 s at 51.2 kHz, 5 rpm", "inspect", inputs.wav(folder, 600, 51_200), *slow
    )
    for length in (360, 3600):
        yield command(
            f"diagnose {length} s at 51.2 kHz", *diagnose, inputs.wav(folder, length, 51_200)
        )
    fleets = {files: inputs.fleet(folder, files, 1) for files in (1000, 10_000)}
    for files, home in fleets.items():
        yield command(f"diagnose {files} files of 1 s", *diagnose, home)
    page = ["--report", folder / "page.html"]
    yield command("diagnose 1000 files of 1 s, with a report", *diagnose, fleets[1000], *page)


PARTS = {
    part.__name__: part
    for part in (commands, functions, fleet, modulation, training, formats, scale)
}


@click.command(help=f"{__doc__} With no PARTS, all run.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts):
    with tempfile.TemporaryDirectory() as folder:
        for name in parts or PARTS:
            rows = list(PARTS[name](Path(folder)))
            save_json(Path("runs/bench/speed", f"{name}.json"), rows)
            click.echo(markdown_table([name, "s", "s of signal a s", "peak MB"], rows) + "\n")


if __name__ == "__main__":
    main()
