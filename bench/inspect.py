"""How often `inspect` names the right fault, a wrong one, or one on a healthy bearing."""

import re
from collections import Counter

import pandas as pd

from bench.data import data_folder, recordings
from bench.results import markdown_table
from bjax.diagnosis.physics import examine
from bjax.reading.sources import find_sources


def cwru(selection: str):
    for row in pd.read_csv(data_folder() / "cwru/index.csv").query(selection).itertuples():
        sensor = "FE" if row.fault_end == "FE" else "DE"
        [source] = find_sources(
            data_folder() / "cwru" / row.path,
            fs=row.fs,
            rpm=row.speed_rpm,
            bearing={"DE": "6205", "FE": "6203"}[sensor],
            channel=sensor,
        )
        yield row.fault_type, source.load()


def main():
    hit, uestc = (
        [(re.sub(r"_\d+$", "", r.label), r) for r in recordings(name)] for name in ("hit", "uestc")
    )
    healthy = [*cwru("fault_type == 'normal'"), *(p for p in hit + uestc if p[0] == "normal")]
    groups = {
        "CWRU drive end, diagnosable": cwru("diagnosable == 'yes'"),
        "CWRU drive end, partly or not": cwru("diagnosable in ['partly', 'no']"),
        "CWRU fan end": cwru("fault_end == 'FE'"),
        "HIT faults": [pair for pair in hit if pair[0] != "normal"],
        "UESTC faults": [pair for pair in uestc if pair[0] != "normal"],
        "Healthy, all three rigs": healthy,
    }
    outcomes = ("right fault", "wrong fault", "unknown", "normal")
    rows = []
    for name, members in groups.items():
        counts = Counter()
        for truth, recording in members:
            evidence, _ = examine(recording)
            named = "right fault" if evidence.verdict == truth else "wrong fault"
            counts[named if evidence.names_a_fault else evidence.verdict] += 1
            if evidence.verdict != truth or evidence.also:
                also = "".join(f" and {fault}" for fault in evidence.also)
                print(f"{recording.path} ({truth}): {evidence.verdict}{also}: {evidence.reason}")
        rows.append([name, counts.total(), *(counts[outcome] for outcome in outcomes)])
    print(markdown_table(["Recordings", "count", *outcomes], rows))


if __name__ == "__main__":
    main()
