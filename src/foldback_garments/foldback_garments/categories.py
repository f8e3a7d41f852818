"""The kinds of garment, their landmarks and flat sizes, and the area in which they are folded."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import shapely

from foldback_core.errors import ErrorCode, FoldBackError

Family: TypeAlias = Literal["top", "pants", "rectangle", "other"]
"""A family's categories have the same landmarks. Those of `other` follow from its outline."""


def _paired(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}_{side}" for name in names for side in ("left", "right"))


LANDMARKS: dict[Family, tuple[str, ...]] = {
    "top": _paired("hem", "armpit", "cuff_low", "cuff_high", "shoulder", "neck"),
    "pants": (*_paired("waist", "cuff_outer", "cuff_inner"), "crotch"),
    "rectangle": tuple(f"corner_{index}" for index in range(4)),
    "other": tuple(f"corner_{index}" for index in range(4)),
}
FOLDING_AREA = shapely.box(0.25, -0.65, 1.10, 0.65)
"""The part of the table on which a garment may lie, in `base`."""


@dataclass(frozen=True)
class Category:
    """Pairs are the least and greatest size of the flat garment's bounding box, in metres."""

    family: Family
    width: tuple[float, float]
    length: tuple[float, float] | None
    """None for about the width."""


CATEGORIES = {
    "napkin": Category("rectangle", (0.28, 0.50), None),
    "towel": Category("rectangle", (0.28, 0.50), (0.45, 1.00)),
    "pants": Category("pants", (0.30, 0.65), (0.35, 1.05)),
    "tshirt": Category("top", (0.48, 0.90), (0.38, 0.78)),
    "shirt": Category("top", (0.48, 0.90), (0.38, 0.78)),
    "long-tshirt": Category("top", (0.70, 1.05), (0.38, 0.78)),
    "hoodie": Category("top", (0.70, 1.05), (0.55, 0.82)),
    "sleeveless": Category("other", (0.30, 0.56), (0.42, 0.76)),
    "skirt": Category("other", (0.36, 0.80), (0.32, 0.85)),
    "other": Category("other", (0.28, 0.80), (0.32, 1.10)),
}


def category_named(name: str) -> Category:
    """Raises UNKNOWN_GARMENT, with the names that are known."""
    if name not in CATEGORIES:
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"unknown garment {name[:100]!r}; the categories are {', '.join(CATEGORIES)}",
        )
    return CATEGORIES[name]
