"""Diagnose rolling-bearing faults from vibration."""

import lazy_loader

__version__ = "0.2.0"
# The names in __init__.pyi are imported on first use, so a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
