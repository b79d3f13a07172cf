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
