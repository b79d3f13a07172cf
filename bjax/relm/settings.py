"""What a RELM fit may be told. Free of JAX, so that the command line can import it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from bjax.relm.space import N_LAYERS
from bjax.settings import Checked, Count, Share, ShareUnderOne


@dataclass(frozen=True)
class RELMSettings(Checked):
    """Settings of the search, the children and the stacker; all values are JSON-able."""

    search: bool = True  # False trains `space.FIXED` instead
    trials: Count = 16  # children that each of the four controllers proposes
    # Seconds, after which the search starts no further round.
    time_budget: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    children_per_update: Count = 4  # of each controller
    exploration: Share = 0.3  # chance that an action is drawn uniformly
    forgetting: ShareUnderOne = 0.8  # of the moving average that rewards are measured from
    discount: Share = 0.99
    soft_accuracy: bool = True  # score the probability of the right class, not the hit
    validation_rows: Count = 512  # at most this many score a child

    pixel_values: Annotated[int, Meta(ge=1, le=256)] = 16  # of the views, as one pixel's channels
    # How many layers, from the first, end in 2 x 2 max pooling.
    poolings: Annotated[int, Meta(ge=0, le=N_LAYERS)] = 0
    global_average: bool = False  # before the dense layer; it forgets where a value is
    search_steps: Count = 40  # optimiser steps of a child on trial
    final_steps: Count = 400  # and of a base learner
    # Train each base learner anew on all rows. A fold's child may have met only one speed.
    refit: bool = True
    batch_size: Annotated[int, Meta(ge=1, le=4096)] = 48  # twenty batches are in memory at once
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 0.005
    weight_decay: Annotated[float, Meta(ge=0, le=100)] = 0.05
    label_smoothing: ShareUnderOne = 0.05
    input_noise: Annotated[float, Meta(ge=0, le=10)] = 0.6  # in standard deviations of a pixel
    line_swaps: ShareUnderOne = 0.25  # chance that a training pixel's values are another image's

    stacker_steps: Count = 600
    stacker_share: Share = 0.5  # of the answer; the rest is the base learners' mean

    @property
    def fold_steps(self) -> int:
        """Of a fold's child, which after a refit has only taught the stacker."""
        return -(-self.final_steps * 3 // 10) if self.refit else self.final_steps

    def steps_a_learner(self, n_folds: int) -> int:
        """All the optimiser steps behind one base learner, its search included."""
        searching = self.search * self.trials * self.search_steps
        return searching + n_folds * self.fold_steps + self.refit * self.final_steps


PRESETS = {
    "default": RELMSettings(),
    "paper": RELMSettings(
        trials=20,
        children_per_update=1,
        exploration=0.8,
        soft_accuracy=False,
        pixel_values=1,
        poolings=3,
        global_average=True,
        search_steps=100,
        final_steps=1200,
        refit=False,
        batch_size=64,
        input_noise=0.0,
        line_swaps=0.0,
        stacker_share=1.0,
    ),
}
