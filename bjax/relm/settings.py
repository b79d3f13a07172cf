"""What a RELM fit may be told. Free of JAX, so that the command line can import it."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.errors import InputError
from bjax.relm.space import N_LAYERS


@dataclass(frozen=True)
class RELMSettings:
    """Settings of the search, the children and the stacker; all values are JSON-able."""

    search: bool = True  # False trains `space.FIXED` instead
    trials: int = 20  # children that each of the four controllers proposes
    time_budget: float | None = None  # seconds, after which the search starts no further round
    children_per_update: int = 4  # of each controller
    exploration: float = 0.3  # chance that an action is drawn uniformly
    forgetting: float = 0.8  # of the moving average that rewards are measured from
    discount: float = 0.99
    soft_accuracy: bool = True  # score the probability of the right class, not the hit
    validation_rows: int = 512  # at most this many score a child

    poolings: int = 3  # how many layers, from the first, end in 2 x 2 max pooling
    global_average: bool = False  # before the dense layer; it forgets where a value is
    search_steps: int = 60  # optimiser steps of a child on trial
    final_steps: int = 300  # and of a base learner
    batch_size: int = 64
    learning_rate: float = 0.005
    weight_decay: float = 0.05
    label_smoothing: float = 0.05
    input_noise: float = 0.3  # in standard deviations of a pixel
    line_swaps: float = 0.25  # chance that a line of a training image is another image's

    stacker_steps: int = 600
    stacker_share: float = 0.5  # of the answer; the rest is the base learners' mean

    def __post_init__(self) -> None:
        counts = ("trials", "children_per_update", "validation_rows", "batch_size")
        for name in (*counts, "search_steps", "final_steps", "stacker_steps"):
            self._require(name, getattr(self, name) >= 1, "1 or more")
        for name in ("exploration", "discount", "label_smoothing", "line_swaps", "stacker_share"):
            self._require(name, 0 <= getattr(self, name) <= 1, "from 0 to 1")
        for name in ("weight_decay", "input_noise"):
            self._require(name, getattr(self, name) >= 0, "0 or more")
        self._require("forgetting", 0 <= self.forgetting < 1, "from 0 to under 1")
        self._require("learning_rate", self.learning_rate > 0, "above 0")
        self._require("time_budget", self.time_budget is None or self.time_budget > 0, "above 0")
        self._require("poolings", 0 <= self.poolings <= N_LAYERS, f"from 0 to {N_LAYERS}")

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise InputError(f"RELM's {name} is {getattr(self, name)!r}; it must be {wanted}.")


PRESETS = {
    "default": RELMSettings(),
    "paper": RELMSettings(
        children_per_update=1,
        exploration=0.8,
        soft_accuracy=False,
        poolings=3,
        global_average=True,
        search_steps=100,
        final_steps=1200,
        input_noise=0.0,
        line_swaps=0.0,
        stacker_share=1.0,
    ),
}
