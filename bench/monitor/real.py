"""Runs to failure, each point's recordings in order of time. Only the scoring reads `truth`."""

import numpy as np
import pandas as pd

import bjax
from bench.data import data_folder
from bench.monitor.peers import PEERS, features
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources

#: The defaults were chosen on these FEMTO runs, IMS and the turbine. The other runs were kept out.
TUNED_ON = ("1_1", "2_1", "3_1")
HEADER = [
    *("", "FEMTO: false", "held", "kept-out runs: false", "held"),
    *("IMS bearing 1: first alarm", "held", "IMS: false", "survivors that alarm", "turbine: held"),
]


def judged(name):
    """The manifest, with a column of alarms for `monitor` and for each peer."""
    manifest = data_folder() / name / "manifest.csv"
    table = pd.read_csv(manifest, dtype={"point": str})
    table["status"] = [result.status for result in bjax.monitor(manifest)]
    table["monitor"] = table.status == "alarm"
    taken = [features(source.load()) for source in find_sources(manifest, Metadata())]
    for title, peer in PEERS.items():
        table[title] = False
        for rows in table.groupby("point").indices.values():
            found = {key: np.array([taken[at][key] for at in rows]) for key in taken[0]}
            table.loc[rows, title] = peer(found)
    return table


def false_and_held(table, rule):
    false = table[rule][table.truth == "healthy"].mean()
    held = table[table.truth == "damaged"].groupby("point")[rule].mean().mean()
    return f"{false:.1%}", f"{held:.1%}"


def rows():
    femto, ims, turbine = map(judged, ("femto", "ims", "turbine"))
    for rule in ("monitor", *PEERS):
        failing = ims[(ims.point == "bearing 1") & ims[rule]]
        survivors = ims[ims.point != "bearing 1"].groupby("point")[rule].any()
        days = turbine[rule][turbine.truth == "damaged"]
        yield [
            rule,
            *false_and_held(femto, rule),
            *false_and_held(femto[~femto.point.isin(TUNED_ON)], rule),
            int(failing.snapshot.min()) if len(failing) else "never",
            *reversed(false_and_held(ims, rule)),
            f"{survivors.sum()} of {len(survivors)}",
            f"{days.sum()} of {len(days)}" if rule == "monitor" else "too short",
        ]
    stands = ims.truth == "stopped"
    right, wrong = ((ims.status == "stopped")[rows].sum() for rows in (stands, ~stands))
    print(f"IMS: {right} of {stands.sum()} standstills are `stopped`, and {wrong} other readings.")
    for point, run in femto.groupby("point"):
        print(f"FEMTO {point}: false and held are", *false_and_held(run, "monitor"))
