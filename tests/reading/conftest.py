import pytest

from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources


@pytest.fixture(scope="session")
def load():
    """Read one file as a command would."""

    def load(path, preferred=None, **options):
        [source] = find_sources([path], Metadata.parse(**options))
        return source.load(preferred)

    return load


@pytest.fixture
def read(tmp_path, load):
    """Read this text as a file."""

    def read(text, encoding="utf-8", **options):
        (tmp_path / "a.CSV").write_bytes(text.encode(encoding))
        return load(tmp_path / "a.CSV", **options)

    return read


@pytest.fixture
def table(signal):
    """Text with a row a sample: `x` is the signal, `y` another, `t` the time and `i` the index."""

    def table(row, fs=12800, keep=lambda i: True):
        samples = enumerate(signal.tolist())
        return "".join(row.format(i=i, t=i / fs, x=x, y=-2 * x) for i, x in samples if keep(i))

    return table
