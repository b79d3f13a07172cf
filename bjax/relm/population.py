"""Running many children at once: under vmap on a GPU, in threads on a CPU, sharded over devices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from joblib import Parallel, delayed

from bjax.relm.child import LARGEST, Child, pad
from bjax.relm.device import COMPILER_OPTIONS
from bjax.relm.frame import Frame, Weights, architecture_of
from bjax.relm.inference import children_proba

# A CPU repays the compiling of a trimmed `Child` once this many pixels have gone through it.
PIXELS_TO_TRIM = 2_000_000
# NumPy scores children on images this small before JAX has compiled a program for it.
NUMPY_PIXELS = 256
CPU_PIXELS = 8 * 1024  # that go through a child at a time, so that its arrays stay in cache
GPU_PIXELS = 4 * 1024 * 1024  # that go through all the children on a GPU at a time
GPU_CHILDREN = 40
SLICES_PER_CALL = 4
EACH, ALL = PartitionSpec("children"), PartitionSpec()


@dataclass(frozen=True)
class Plan:
    """All that a compiled program depends on. No architecture or number of rows is part of it."""

    child: Child
    mesh: Mesh
    per_device: int  # children
    rows: int  # that go through a child at a time

    @property
    def width(self) -> int:
        return self.per_device * self.mesh.size

    def each_child(self, function: Callable[..., Any], own: Any, shared: Any) -> Any:
        """`function(own[i], shared)` for each child i of a group, inside `jax.jit`."""

        def on_device(own: Any, shared: Any) -> Any:
            if self.per_device > 1:
                return jax.vmap(function, (0, None))(own, shared)
            # Under vmap a switch would run all of its branches.
            result = function(jax.tree.map(lambda leaf: leaf[0], own), shared)
            return jax.tree.map(lambda leaf: leaf[None], result)

        specs: dict[str, Any] = {"in_specs": (EACH, ALL), "out_specs": EACH}
        return jax.shard_map(on_device, mesh=self.mesh, check_vma=False, **specs)(own, shared)

    def place(self, tree: Any, spec: PartitionSpec) -> Any:
        return jax.device_put(tree, NamedSharding(self.mesh, spec))

    def stack(self, children: Sequence[Weights]) -> tuple[Any, jax.Array]:
        """`padded`, on the devices."""
        return self.place(self.padded(children), EACH)

    def padded(self, children: Sequence[Weights]) -> tuple[Weights, np.ndarray]:
        """Padded weights and architectures of a group, which repeats its last child until full."""
        children = [*children, *[children[-1]] * (self.width - len(children))]
        padded = [pad(weights, self.child.frame.shapes(LARGEST)) for weights in children]
        weights = {name: np.stack([each[name] for each in padded]) for name in padded[0]}
        architectures = np.array([architecture_of(each) for each in children], np.int32)
        return weights, architectures


def plan_for(frame: Frame, images: int, together: int = 16, training: bool = False) -> Plan:
    """How to run children here, if `together` are ready at once and all of them see `images`."""
    mesh = Mesh(np.array(jax.local_devices()), ("children",))
    pixels = frame.image_shape[0] * frame.image_shape[1]
    if jax.default_backend() == "cpu":
        child = Child(frame.padded(), trim=images * pixels > PIXELS_TO_TRIM)
        return Plan(child, mesh, 1, int(np.clip(CPU_PIXELS // pixels, 1, 64)))
    per_device = min(-(-together // mesh.size), GPU_CHILDREN)
    rows = int(np.clip(GPU_PIXELS // (pixels * per_device), 1, 256))
    dtype = jnp.bfloat16 if training else jnp.float32
    return Plan(Child(frame.padded(), trim=False, dtype=dtype), mesh, per_device, rows)


class Population:
    """Children that share a `frame`, run in groups of the plan's width."""

    def __init__(self, frame: Frame, plan: Plan, n_jobs: int = -1) -> None:
        self.frame, self.plan = frame, plan
        self._n_jobs = n_jobs if plan.width == 1 else 1

    def in_groups(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """`function` takes a group of `items` and gives a result for each; all results in order."""
        width = self.plan.width
        calls = (delayed(function)(items[i : i + width]) for i in range(0, len(items), width))
        groups = Parallel(self._n_jobs, require="sharedmem", batch_size=1)(calls)
        return [result for group in groups for result in group]

    def proba(self, children: Sequence[Weights], images: np.ndarray) -> np.ndarray:
        """Probabilities (children, n, classes) of standardised images (n, H, W, C)."""
        if self.plan.width == 1 and images.shape[1] * images.shape[2] <= NUMPY_PIXELS:
            return children_proba(self.frame, children, images, self._n_jobs)
        return self.compiled_proba(children, images)

    def compiled_proba(self, children: Sequence[Weights], images: np.ndarray) -> np.ndarray:
        """`proba`, on the plan's devices."""
        plan, n_classes = self.plan, self.frame.n_classes
        per_call = SLICES_PER_CALL * plan.rows

        def run(group: Sequence[Weights]) -> np.ndarray:
            own = plan.padded(group)  # jit places arrays far sooner than `device_put`
            proba = np.empty((len(group), len(images), n_classes), np.float32)
            for first in range(0, len(images), per_call):
                x = images[first : first + per_call]
                full = np.pad(x, ((0, per_call - len(x)), (0, 0), (0, 0), (0, 0)))
                result = np.asarray(_proba(plan, own, full, -(-len(x) // plan.rows)))
                proba[:, first : first + per_call] = result[: len(group), : len(x), :n_classes]
            return proba

        return np.array(self.in_groups(run, children))


@partial(jax.jit, static_argnums=0, compiler_options=COMPILER_OPTIONS)
def _proba(plan: Plan, own: Any, images: jax.Array, slices: int) -> jax.Array:
    def one(own: Any, shared: Any) -> jax.Array:
        (weights, architecture), (images, slices) = own, shared
        variables = plan.child.variables_of(weights, architecture)

        def fill(index: jax.Array, logits: jax.Array) -> jax.Array:
            new = plan.child.apply(variables, images[index], architecture)
            return logits.at[index].set(new)

        empty = jnp.zeros((*images.shape[:2], plan.child.frame.n_classes))
        logits = jax.lax.fori_loop(0, slices, fill, empty)
        return jax.nn.softmax(logits.reshape(-1, logits.shape[-1]))

    return plan.each_child(one, own, (images.reshape(-1, plan.rows, *images.shape[1:]), slices))
