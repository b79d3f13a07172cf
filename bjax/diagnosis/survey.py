"""The results of many recordings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic, TypeVar

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.errors import InputError

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects

R = TypeVar("R", bound=Result)


class Results(Generic[R]):
    """An iterator of results that can also be shown, plotted and turned into a DataFrame.

    A loop alone keeps nothing, so any number of recordings stream through it. Showing, `plot()`
    and `to_frame()` work through all of them and keep them, for every later call and loop.

    Args:
        results: Any results, such as a list of those that `inspect` gave.

    Example:
        >>> bjax.Results([bjax.inspect(recording) for recording in recordings]).to_frame()
    """

    def __init__(self, results: Iterable[R | Failure]) -> None:
        self._coming = iter(results)
        self._kept = None if self._coming is results else list(self._coming)
        self._passed = 0

    def __iter__(self) -> Iterator[R | Failure]:
        return self if self._kept is None else iter(self._kept)

    def __next__(self) -> R | Failure:
        if self._kept is not None and self._passed == len(self._kept):
            raise StopIteration
        result = next(self._coming) if self._kept is None else self._kept[self._passed]
        self._passed += 1
        return result

    def close(self) -> None:
        """Stop the work on the recordings that are still to come."""
        if self._kept is None:
            self._coming, self._passed = iter(()), max(self._passed, 1)

    def to_frame(self) -> pandas.DataFrame:
        """A pandas DataFrame with a row a recording, and the columns of the CSV file."""
        from bjax.report.frames import results_frame

        return results_frame(self._all())

    def plot(self) -> plotly.graph_objects.Figure:
        """A Plotly figure of each recording's fault lines, RMS and kurtosis, by its verdict."""
        from bjax.report.plots import plot_results

        return plot_results([result for result in self._all() if isinstance(result, Result)])

    def _repr_html_(self) -> str | None:
        from bjax.report.notebook import results_html

        return None if self._kept is None and self._passed else results_html(self._all())

    def _all(self) -> list[R | Failure]:
        if self._kept is None:
            if self._passed:
                raise InputError(
                    "A loop has used up some of these results, which keep nothing; call this "
                    "before the loop, or on bjax.Results(list(results))."
                )
            # If this is interrupted, what is left must not pass for the whole.
            self._passed = 1
            self._kept, self._passed = list(self._coming), 0
        return self._kept
