"""Libraries that only some jobs need."""

from importlib import import_module
from types import ModuleType

from foldback_core.errors import bad_input


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or name the extra of the `foldback` distribution that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise bad_input(
            f"cannot import {module} ({error}); in FoldBack's folder, run: pip install '.[{extra}]'"
        ) from None
