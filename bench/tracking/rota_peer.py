"""Run by rota-order's own interpreter: tracks each signal in a folder through its public call."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import rota

warnings.simplefilter("ignore")
folder, answers = Path(sys.argv[1]), {}
for name, options in json.loads(sys.argv[2]).items():
    answers[name] = []
    for path in sorted(folder.glob("*.npz")):
        case = dict(np.load(path))
        started = time.process_time()
        track = rota.speed.rpm_from_ridge(case["x"], float(case["fs"]), case["span"], **options)
        seconds = time.process_time() - started
        answers[name].append([track.rpm_at(case["times"]).tolist(), seconds])
(folder / "answers.json").write_text(json.dumps(answers))
