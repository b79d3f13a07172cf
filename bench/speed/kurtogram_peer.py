"""Run by openconmo's own interpreter: prints the seconds that its kurtogram of a signal takes."""

import sys

import numpy as np
from openconmo.kurtogram import fast_kurtogram

from bench.forests.worker import seconds

path, fs, levels = sys.argv[1:]
samples = np.load(path)
print(seconds(lambda: fast_kurtogram(samples, float(fs), int(levels))))
