"""Time a CSV of two million rows, read and inspected, beside pyarrow's parser alone."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from pyarrow import csv

import bjax
from bench.forests.worker import seconds
from bench.results import markdown_table
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources

ROWS, FS = 2_000_000, 25_600
#: Header, row, separator, decimal mark, line ending and footer.
LAYOUTS = {
    "one column": ("acc", "{1:.6f}", ",", ".", "\n", ""),
    "time and signal": ("Time (s),acc", "{0:.8f},{1:.6f}", ",", ".", "\n", ""),
    "semicolons, CRLF, footer": ("Zeit (s);acc", "{0:.8f};{1:.6f}", ";", ",", "\r\n", "Ende;\n"),
}


def rows(folder):
    signal = bjax.simulate("outer", seconds=ROWS / FS, fs=FS).signal[0]
    samples = list(zip((np.arange(ROWS) / FS).tolist(), signal.tolist(), strict=True))
    path = folder / "signal.csv"
    for title, (header, row, separator, decimal, newline, footer) in LAYOUTS.items():
        text = "\n".join([header, *(row.format(*sample) for sample in samples), ""])
        text = text.replace(".", decimal)
        # pyarrow is told the layout, and spared the footer.
        path.write_text(text, newline=newline)
        options = csv.ParseOptions(delimiter=separator), csv.ConvertOptions(decimal_point=decimal)
        floor = seconds(partial(csv.read_csv, path, None, *options))
        path.write_text(text + footer, newline=newline)
        read = seconds(lambda: find_sources(path, Metadata(FS))[0].load())
        inspect = partial(bjax.inspect, path, fs=FS, rpm=1500, bearing="6205")
        inspect()  # The first call loads the kernels.
        whole = seconds(inspect)
        yield [title, f"{floor:.3f}", f"{read / floor:.1f}", f"{whole / floor:.1f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = ["layout", "pyarrow, s", "reading, times that", "inspect, times that"]
        print(markdown_table(header, rows(Path(folder))))
