"""Rethink's own URDF and message files, where they are at hand."""

from pathlib import Path

import pytest

_FOLDER = Path(__file__).parents[3] / "shared" / "data" / "baxter"


def vendor_file(name):
    if not (path := _FOLDER / name).exists():
        pytest.skip(f"the vendor's {name} is not at {_FOLDER}")
    return path
