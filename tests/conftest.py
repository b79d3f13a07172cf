import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings (cwru/, hit/, uestc/, formats/), which is not shipped."""
    if "BJAX_DATA" not in os.environ:
        pytest.skip("set BJAX_DATA to a folder of real recordings")
    return Path(os.environ["BJAX_DATA"])
