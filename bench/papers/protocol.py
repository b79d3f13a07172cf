"""What all the experiments share: a fold as arrays, a study's size, and its tables."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from bench.results import markdown_table, remembered
from bjax.evaluation.splits import choose_split
from bjax.recordings.recording import Recording
from bjax.training.fitting import TrainingSet, training_set
from bjax.training.settings import Settings
from bjax.views.table import Table, view_table
from bjax.views.windows import covering_windows

SPLITS = {"leaky": "random", "honest": "auto"}


class Fold(NamedTuple):
    train: TrainingSet
    test: Table
    truth: np.ndarray
    split: str

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Training waveforms, their classes, and test waveforms."""
        return self.train.table["waveform"][:, 0], self.train.classes, self.test["waveform"][:, 0]

    def score(self, probabilities: np.ndarray) -> dict[str, Any]:
        answers = probabilities.argmax(axis=1)
        _, recall, f1, count = precision_recall_fscore_support(
            self.truth, answers, labels=range(len(self.train.labels)), zero_division=0
        )
        return {
            "accuracy": 100 * float(np.mean(answers == self.truth)),
            "lowest_f1": 100 * float(f1[count > 0].min()),
            "recall": dict(zip(self.train.labels, (100 * recall).tolist(), strict=True)),
            "split": self.split,
        }

    def timed(self, predict: Callable[[], np.ndarray]) -> dict[str, Any]:
        started = time.perf_counter()
        return self.score(predict()) | {"seconds": time.perf_counter() - started}


def make_fold(recordings: Sequence[Recording], settings: Settings, split: str, seed: int) -> Fold:
    """Repeats hold out the split's folds in turn."""
    chosen = choose_split(recordings, SPLITS[split], settings.view, seed)
    seen, unseen = chosen.folds.train_and_test(seed % len(chosen.folds))
    train = training_set(seen, settings, seed=seed, jobs=-1, strictest=chosen.inner_level)
    windows = covering_windows(unseen, train.framing)
    truth = np.array([train.labels.index(r.label) for r in unseen])[windows.owner]
    return Fold(train, view_table(windows, train.framing, jobs=-1), truth, chosen.name)


def network(name: str, fold: Fold, steps: int, seed: int) -> np.ndarray:
    from bench import networks

    model = {"CNN": networks.WDCNN, "LSTM": networks.LSTM}[name](len(fold.train.labels))
    return networks.train_and_predict(model, *fold.arrays, steps=steps, seed=seed)


@dataclass(frozen=True)
class Study:
    out: Path
    seeds: int
    full: bool
    seeds_of_easy_data: int

    def repeat(self, name: str, measure: Callable[[int], Any]) -> list[Any]:
        """`measure(seed)` for each seed, unless its result is already kept."""
        print(name, flush=True)
        return [
            remembered(
                self.out / "results" / f"{name} {seed}.json", lambda seed=seed: measure(seed)
            )
            for seed in range(self.seeds)
        ]


def spread(values: Iterable[float]) -> str:
    values = list(values)
    deviation = f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else ""
    return f"{np.mean(values):.1f}{deviation}"


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return f"### {title}\n\n{markdown_table(header, rows)}\n"
