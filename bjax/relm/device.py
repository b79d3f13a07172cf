"""Where JAX runs, and how it compiles there."""

import jax

if jax.default_backend() == "cpu":
    # A step's time goes into library products, so optimising the rest further is not repaid.
    COMPILER_OPTIONS = {"xla_cpu_prefer_vector_width": 512, "xla_backend_optimization_level": 1}
    QUICK_COMPILING = {"xla_backend_optimization_level": 0}
else:
    # Tuning the products takes longer than it saves, and may choose differently each time.
    COMPILER_OPTIONS = {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}
    QUICK_COMPILING = {}


def describe_device() -> str:
    """For example "CPU", "GPU (NVIDIA H100 80GB HBM3)" or "2 x GPU (NVIDIA L4)"."""
    first, *others = jax.local_devices()
    name = first.platform.upper()
    if first.device_kind != first.platform:
        name += f" ({first.device_kind})"
    return f"{len(others) + 1} x {name}" if others else name
