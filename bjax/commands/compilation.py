"""Where the commands keep what JAX has compiled."""

import os

import platformdirs


def enable_compilation_cache() -> None:
    """Through the environment, so that a command which never needs JAX never imports it."""
    folder = platformdirs.user_cache_path("bjax") / "jax"
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
