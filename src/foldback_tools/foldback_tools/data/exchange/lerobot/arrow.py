"""Loading Arrow, for LeRobot's Parquet files."""

import sys
from importlib.abc import MetaPathFinder

from foldback_core.extras import require


class _NoPandas(MetaPathFinder):
    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def require_arrow() -> None:
    """Load it so that it never imports pandas, which it does unasked and we do not need.

    A system's pandas is visible in a venv made for ROS, and crashes beside our newer NumPy.
    """
    arrow = require("pyarrow", "lerobot")
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        arrow.array([0])  # Arrow looks for pandas once, here.
    finally:
        sys.meta_path.remove(finder)
