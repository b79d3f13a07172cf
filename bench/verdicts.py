"""How often `diagnose` answers, and how often it is right, on what training left out."""

from dataclasses import replace

import click
import numpy as np

import bjax
from bench.accuracy.tasks import by_type, cut_clips
from bench.data import cwru_at_12_khz, recordings
from bench.results import markdown_table


def left_out_speeds(method: str) -> list[list[object]]:
    rows = []
    for rig in ("hit", "uestc"):
        whole, results = recordings(rig), {"given": [], "withheld": []}
        for speed in sorted({r.speed_rpm for r in whole}):
            model = bjax.train([r for r in whole if r.speed_rpm != speed], method)
            for clip in cut_clips(r for r in whole if r.speed_rpm == speed):
                bare = replace(clip, speed_rpm=None, orders=None)
                results["given"].append((clip.label, model.diagnose(clip)))
                results["withheld"].append((clip.label, model.diagnose(bare)))
        for knowledge, pairs in results.items():
            answered = [(truth, d) for truth, d in pairs if d.verdict != "unknown"]
            right = np.mean([truth == d.verdict for truth, d in answered])
            confidence = np.mean([d.confidence for _, d in answered])
            shares = (len(answered) / len(pairs), right, confidence)
            rows.append([rig.upper(), knowledge, len(pairs), *(f"{s:.1%}" for s in shares)])
    return rows


def left_out_faults(method: str) -> list[list[object]]:
    rows = []
    rigs = {"CWRU": cwru_at_12_khz(), "HIT": recordings("hit"), "UESTC": recordings("uestc")}
    for rig, whole in rigs.items():
        typed = by_type(whole)
        for fault in sorted({r.label for r in typed} - {"normal"}):
            model = bjax.train([r for r in typed if r.label != fault], method)
            clips = cut_clips((r for r in typed if r.label == fault), every=1.0)
            verdicts = np.array([model.diagnose(clip).verdict for clip in clips])
            shares = (np.mean(verdicts == verdict) for verdict in ("unknown", "normal"))
            rows.append([rig, fault, len(clips), *(f"{share:.0%}" for share in shares)])
    return rows


@click.command(help=__doc__)
@click.option("--method", type=click.Choice(["wdbm", "relm"]), default="wdbm")
def main(method):
    header = ["Speed left out", "speed and geometry", "clips", "answered", "right", "confidence"]
    click.echo(markdown_table(header, left_out_speeds(method)) + "\n")
    header = ["Fault left out", "type", "clips", "unknown", "called normal"]
    click.echo(markdown_table(header, left_out_faults(method)))


if __name__ == "__main__":
    main()
