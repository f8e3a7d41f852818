"""Filling in the reports' templates. A page needs nothing else: no script, and no other file."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import shapely
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from foldback_core.formats.fold_log_records import COLORS, VerdictRecord
from foldback_core.types import ARM_NAMES

_Position = Sequence[float]
_TOLERANCE = 0.002
"""Of a region's drawn edge, m."""


def _from_above(point: _Position) -> str:
    """Millimetres on the page, with the robot at the bottom."""
    return f"{-1000 * point[1]:.0f} {-1000 * point[0]:.0f}"


def _from_behind(point: _Position) -> str:
    return f"{-1000 * point[1]:.0f} {-1000 * point[2]:.0f}"


def _dots(places: Iterator[str]) -> str:
    return "".join(f"M{place}h0" for place in places)


def _region(shape: shapely.Geometry) -> str:
    rings = shapely.get_rings(shapely.get_parts(shape.simplify(_TOLERANCE)))
    return "".join(f"M{' '.join(map(_from_above, ring.coords))}Z" for ring in rings)


def _crop_box(verdict: VerdictRecord) -> str:
    """A square view box around both crops."""
    page = -1000 * np.array(verdict.before + verdict.after or [(0, 0, 0)])[:, 1:]
    side = max(np.ptp(page, axis=0).max(), 150) + 20
    left, top = (page.min(axis=0) + page.max(axis=0) - side) / 2
    return f"{left:.0f} {top:.0f} {side:.0f} {side:.0f}"


@cache
def template(name: str) -> Template:
    """It escapes all the text that it is given."""
    environment = Environment(
        loader=PackageLoader("foldback_tools"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "from_above": _from_above,
        "from_behind": _from_behind,
        "dots": _dots,
        "region": _region,
        "crop_box": _crop_box,
    }
    environment.globals |= {"colors": COLORS, "arms": ARM_NAMES}
    return environment.get_template(name)
