import pytest

import bjax


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    """The manifest of ten points' twelve days."""
    return bjax.simulate_plant(tmp_path_factory.mktemp("site") / "plant", days=12)
