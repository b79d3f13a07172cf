"""How often `diagnose` answers, and how often it is right, on what training left out."""

from dataclasses import replace

import numpy as np

import bjax
from bench.accuracy.tasks import by_type, cut_clips
from bench.data import cwru_at_12_khz, recordings
from bench.naming.scoring import OUTCOMES, shares, verdicts
from bench.naming.sets import labelled
from bench.verdicts.mistakes import Table


def left_out_speeds(method: str, rigs: list[str]) -> Table:
    rows = []
    for rig in (name.lower() for name in ("HIT", "UESTC") if name in rigs):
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
            parts = (len(answered) / len(pairs), right, confidence)
            rows.append([rig.upper(), knowledge, len(pairs), *(f"{s:.1%}" for s in parts)])
    return [
        "Speed left out",
        "speed and geometry",
        "clips",
        "answered",
        "right",
        "confidence",
    ], rows


def left_out_faults(method: str, rigs: list[str]) -> Table:
    rows = []
    surveys = {rig: recordings(rig.lower()) for rig in ("HIT", "UESTC") if rig in rigs}
    for rig, whole in ({"CWRU": cwru_at_12_khz()} | surveys).items():
        typed = by_type(whole)
        for fault in sorted({r.label for r in typed} - {"normal"}):
            model = bjax.train([r for r in typed if r.label != fault], method)
            clips = cut_clips((r for r in typed if r.label == fault), every=1.0)
            given = np.array([model.diagnose(clip).verdict for clip in clips])
            parts = (np.mean(given == verdict) for verdict in (fault, "unknown", "normal"))
            rows.append([rig, fault, len(clips), *(f"{share:.0%}" for share in parts)])
    return ["Fault left out", "type", "clips", "right", "unknown", "normal"], rows


def other_machines(method: str, rigs: list[str]) -> Table:
    """A model of one rig on the others, beside `inspect`."""
    surveys = {"CWRU": by_type(cwru_at_12_khz()), "HIT": by_type(recordings("hit"))}
    rows = []
    for rig, survey in surveys.items():
        model, others = bjax.train(survey, method), [name for name in rigs if rig not in name]
        for name, judge in ((f"a {rig} model", model.diagnose), ("`inspect`", bjax.inspect)):
            answers = verdicts(lambda r, judge=judge: judge(r).verdict, others)
            rows.append([f"all but {rig}", name, *shares(list(answers.values()))])
    in_hertz = [replace(r, speed_rpm=r.speed_rpm / 60) for r in labelled("HIT")]
    pairs = [(r.label, model.diagnose(r).verdict) for r in in_hertz]
    return ["Sets", "by", *OUTCOMES], [*rows, ["HIT, speed in Hz", "a HIT model", *shares([pairs])]]
