from dataclasses import replace

import pytest

from bjax.commands.label_score import scoring
from bjax.diagnosis.batch import Failure


def test_the_score_follows_even_an_exit_and_counts_labelled_recordings_alone(
    model, training, capsys
):
    labels = ["normal", "OR007", "rusty", None]
    results = [model.diagnose(replace(training[0], label=label)) for label in labels]

    def deliver():
        with scoring([*results, Failure("gone.wav", "missing")], model, stderr=False) as counted:
            raise SystemExit(len(list(counted)))

    with pytest.raises(SystemExit, match="5"):
        deliver()
    score, remark = capsys.readouterr().out.splitlines()
    assert "3 recordings: 100.0% answered, 33.3% right, 66.7% wrong (33.3% faults called" in score
    assert "no label rusty" in remark
