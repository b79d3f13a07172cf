import numpy as np
import pytest

from bjax.recordings.sources import find_sources


@pytest.fixture(scope="session")
def signal():
    return np.random.default_rng(0).normal(size=3000)


@pytest.fixture(scope="session")
def load():
    """Read one file as a command would."""

    def load(path, preferred=None, **options):
        [source] = find_sources([path], **options)
        return source.load(preferred)

    return load
