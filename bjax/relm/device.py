"""Where JAX runs."""

import jax


def describe_device() -> str:
    """For example "CPU", "GPU (NVIDIA H100 80GB HBM3)" or "2 x GPU (NVIDIA L4)"."""
    first, *others = jax.local_devices()
    name = first.platform.upper()
    if first.device_kind != first.platform:
        name += f" ({first.device_kind})"
    return f"{len(others) + 1} x {name}" if others else name
