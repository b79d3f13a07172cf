"""How kernels are compiled: serial, without the GIL, and on buffers that the caller allocates."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# Without the runtime (`_nrt`), passing an array to a helper costs no atomic reference count.
# That option and simd.py's `cgutils` are not public, so pyproject.toml bounds Numba's version.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_INLINED: dict[str, Any] = {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}

# Numba's cache notices neither bounds checking nor a change to a callee in another file.
_CALLEES = sorted(Path(__file__).parent.glob("*.py"))
_CHECKED = bool(vars(numba.config)["BOUNDSCHECK"])
_VARIANT = zlib.crc32(b"".join(map(Path.read_bytes, _CALLEES)), _CHECKED)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep it on disk where a folder is writable."""
    function.__qualname__ += f"_{_VARIANT:08x}"
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:
        return numba.njit(**_OPTIONS, **options)(function)


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that may add in any order, so that its sums fill the processor's vectors."""
    return kernel(function, fastmath={"reassoc"})


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call, to be inlined into them."""
    return numba.njit(**_OPTIONS, **_INLINED)(function)
