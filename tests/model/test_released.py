"""Saved models answer as in the release that wrote them. That release computed the answers here."""

from pathlib import Path

import numpy as np
import pytest

import bjax
from tests.model.probes import probes

RELEASED = Path(__file__).parent / "released"
IDENTITIES = {
    "v1-wdbm": "wdbm-39ad6e3fe1eb",
    "v1-wdbm-channels": "wdbm-0779a56afa28",
    "v1-wdbm-no-speed": "wdbm-75709b48f659",
    "v1-wdbm-every-view": "wdbm-aeacd19e58b8",
    "v1-wdbm-paper": "wdbm-cc259d6e8cd4",
    "v1-relm": "relm-977bb6c1b60a",
    "v1-relm-channels": "relm-777511aed294",
    "v1-relm-paper": "relm-9694a30e7b1f",
}


def pinned(name, what):
    with np.load(RELEASED / f"{name[:2]}-answers.npz") as answers:
        return answers[f"{name}/{what}"]


@pytest.mark.parametrize("name", IDENTITIES)
def test_a_released_model_gives_its_probabilities(name):
    classifier = bjax.load_model(RELEASED / f"{name}.bjax").classifier
    assessed = classifier.assess(list(probes(classifier.framing.n_channels).values()))
    got = {
        "windows": np.concatenate([each.windows for each in assessed]),
        "probabilities": [each.probabilities for each in assessed],
        "novelty": [[each.novelty, each.is_noise, each.is_tone] for each in assessed],
    }
    for what, values in got.items():
        np.testing.assert_allclose(values, pinned(name, what), atol=2e-3, err_msg=what)


@pytest.mark.parametrize("name", ["v1-wdbm-channels", "v1-wdbm-every-view"])
def test_format_1_keeps_its_views(name):
    """Of each probe's last window; of the long views, every seventh value."""
    framing = bjax.load_model(RELEASED / f"{name}.bjax").classifier.framing
    tables = [framing.table(probe) for probe in probes(framing.n_channels).values()]
    for view in (*framing.views, "outline"):
        values = np.array([table[view][-1] for table in tables])
        values = values[..., :: 1 if values.shape[-1] < 100 else 7]
        np.testing.assert_allclose(values, pinned(name, view), atol=5e-3, err_msg=view)


@pytest.mark.parametrize(("name", "identity"), IDENTITIES.items())
def test_a_released_model_keeps_its_identity_when_saved_again(name, identity, tmp_path):
    bjax.load_model(RELEASED / f"{name}.bjax").save(tmp_path / "model.bjax")
    assert bjax.load_model(tmp_path).identity == identity
