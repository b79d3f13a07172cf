"""Where JAX runs, and where it keeps what it has compiled."""

import jax
import platformdirs


def enable_compilation_cache() -> None:
    """Keep compiled programs in the user's cache folder, unless JAX was given another."""
    if not jax.config.jax_compilation_cache_dir:
        folder = platformdirs.user_cache_path("bjax") / "jax"
        jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.0)


def describe_device() -> str:
    """For example "CPU", "GPU (NVIDIA H100 80GB HBM3)" or "2 x GPU (NVIDIA L4)"."""
    first, *others = jax.local_devices()
    name = first.platform.upper()
    if first.device_kind != first.platform:
        name += f" ({first.device_kind})"
    return f"{len(others) + 1} x {name}" if others else name
