"""MiniRocket through aeon, run in its own environment on the arrays in a folder."""

import sys

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

given = np.load(f"{sys.argv[1]}/in.npz")
model = MiniRocketClassifier(random_state=int(given["seed"]), n_jobs=int(given["jobs"]))
model.fit(given["x"], given["y"])
np.save(f"{sys.argv[1]}/out.npy", model.predict_proba(given["test"]))
