"""Saved models answer as in the release that wrote them. That release computed the answers here."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bjax
from bjax.model.classifier import with_coarse_spectrum
from bjax.views.rotation import Rotation
from bjax.views.table import view_table
from bjax.views.windows import covering_windows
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
    "v2-wdbm": "wdbm-eaec8819292a",
    "v2-wdbm-channels": "wdbm-bc7ec0b647a0",
    "v2-wdbm-every-view": "wdbm-bd0ef100a528",
    "v2-relm": "relm-08a2da52a79c",
}
WITH_VIEWS = [name for name in IDENTITIES if name.endswith(("wdbm-channels", "every-view"))]


def opened(name):
    """The classifier, its probes, and for format 2 their rotations: the measuring of the speed
    is no part of a format. The first probe's speed rises."""
    classifier = bjax.load_model(RELEASED / f"{name}.bjax").classifier
    recordings = list(probes(classifier.framing.n_channels).values())
    if name.startswith("v1"):
        return classifier, recordings, None
    recordings = [replace(r, unit="g") for r in recordings]
    rising = Rotation(25.0, True, np.array([0, 1, 2.04]), np.array([0, 0.9, 2.04]))
    return classifier, recordings, [rising, *map(Rotation.stated, recordings[1:])]


def answers(name):
    classifier, recordings, rotations = opened(name)
    if rotations:
        assessed = classifier.assess_turning(recordings, rotations)
    else:
        assessed = classifier.assess(recordings)
    return {
        "windows": np.concatenate([each.windows for each in assessed]),
        "probabilities": [each.probabilities for each in assessed],
        "novelty": [[each.novelty, each.is_noise, each.is_tone] for each in assessed],
    }


def views(name):
    """Of each probe's last window; of the long views, every seventh value."""
    classifier, recordings, rotations = opened(name)
    if rotations:
        framing = with_coarse_spectrum(classifier.framing)
        tables = [
            view_table(covering_windows([r], framing), framing, rotations=[rotation])
            for r, rotation in zip(recordings, rotations, strict=True)
        ]
    else:
        tables = [classifier.framing.table(r) for r in recordings]
    last = {view: np.array([table[view][-1] for table in tables]) for view in tables[0]}
    return {view: each[..., :: 1 if each.shape[-1] < 100 else 7] for view, each in last.items()}


def pinned(name, what):
    with np.load(RELEASED / f"{name[:2]}-answers.npz") as stored:
        return stored[f"{name}/{what}"]


@pytest.mark.parametrize("name", IDENTITIES)
def test_a_released_model_gives_its_probabilities(name):
    for what, values in answers(name).items():
        np.testing.assert_allclose(values, pinned(name, what), atol=2e-3, err_msg=what)


@pytest.mark.parametrize("name", WITH_VIEWS)
def test_a_released_format_keeps_its_views(name):
    for view, values in views(name).items():
        np.testing.assert_allclose(values, pinned(name, view), atol=5e-3, err_msg=view)


@pytest.mark.parametrize(("name", "identity"), IDENTITIES.items())
def test_a_released_model_keeps_its_identity_when_saved_again(name, identity, tmp_path):
    bjax.load_model(RELEASED / f"{name}.bjax").save(tmp_path / "model.bjax")
    assert bjax.load_model(tmp_path).identity == identity
