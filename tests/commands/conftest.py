import numpy as np
import pytest
from click.testing import CliRunner

from bjax.commands import main


@pytest.fixture(scope="session")
def bjax_command():
    """Runs a command, which must end with this status and without a traceback."""

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def survey(tmp_path_factory, training):
    """A manifest of the training recordings, which lie in a folder for each class."""
    folder = tmp_path_factory.mktemp("survey")
    rows = ["path,label,fs,speed_rpm,bearing_id,operating_condition,bearing_model"]
    for i, r in enumerate(training):
        (folder / r.label).mkdir(exist_ok=True)
        np.save(folder / r.label / f"{i}.npy", r.signal[0])
        known = f"{r.fs},{r.speed_rpm},{r.bearing_id},{r.operating_condition}"
        rows.append(f"{r.label}/{i}.npy,{r.label},{known},6205")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder / "manifest.csv"


@pytest.fixture(scope="session")
def model_path(tmp_path_factory, model):
    path = tmp_path_factory.mktemp("model") / "model.bjax"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def quick(small):
    return {
        method: [f"--set={name}={value}" for name, value in changes.items()]
        for method, changes in small.items()
    }
