"""The score that `diagnose` prints for recordings that have labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.model import Model
from bjax.diagnosis.results import Diagnosis
from bjax.report.run_tables import verdict_line
from bjax.report.terminal import say
from bjax.training.verdict_scores import VerdictTally

_MOST_NAMED = 5  # labels, so that the remark stays one line.


@contextmanager
def scoring(
    results: Iterable[Diagnosis | Failure], model: Model, stderr: bool
) -> Iterator[Iterator[Diagnosis | Failure]]:
    """Yields the results. If all were taken, their score follows whatever the block printed."""
    tally, finished = VerdictTally(), False

    def counted() -> Iterator[Diagnosis | Failure]:
        nonlocal finished
        for result in results:
            if isinstance(result, Diagnosis) and result.label:
                tally.add(result.label, result.verdict, result.probabilities, model.fault_types)
            yield result
        finished = True

    try:
        yield counted()
    finally:  # A recording that could not be read ends the command with an exit.
        if finished and tally.counts:
            say(verdict_line(tally.scores()), "bold", stderr=stderr)
        if finished and tally.untaught:
            untaught = ", ".join(sorted(tally.untaught)[:_MOST_NAMED])
            more = " and others" * (len(tally.untaught) > _MOST_NAMED)
            remark = f"The model has no label {untaught}{more}: at best it names their kind."
            say(remark, "yellow", stderr=stderr)
