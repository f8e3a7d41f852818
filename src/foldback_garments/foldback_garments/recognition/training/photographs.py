"""The outlines in masks of photographed garments. They have a class, but no scale."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from contourpy import contour_generator
from PIL import Image

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_garments.categories import CATEGORIES
from foldback_garments.outline import Outline, box_centre
from foldback_garments.recognition.training.rough_landmarks import with_rough_landmarks

CLASSES = {
    "t-shirt": ("tshirt", "shirt"),
    "polo": ("shirt", "tshirt"),
    "shirt": ("long-tshirt", "shirt"),
    "longsleeve": ("long-tshirt",),
    "hoodie": ("long-tshirt",),
    "pants": ("pants",),
    "shorts": ("pants",),
}
"""The categories that a garment of each of the Clothing data set's classes may have."""
_LEAST_SHARE = 0.14
"""Of the picture. A smaller mask is often of a print, and not of the garment."""
_TOLERANCE = 0.8
"""In pixels."""


class Photographed(NamedTuple):
    categories: tuple[str, ...]
    outline: Outline
    """In pixels, with rough landmarks."""


def read_photographs(folder: Path) -> list[Photographed]:
    """The garments that lie upright and spread out in the folder's `CLASS-NAME.mask.png`."""
    found = []
    for name, categories in CLASSES.items():
        for path in sorted(folder.glob(f"{name}-*.mask.png")):
            if (points := _edge_in(path)) is None:
                continue
            # A picture's y runs down: along the legs of pants, and away from a top's neck.
            upright = points * [1, -1] if CATEGORIES[categories[0]].family == "top" else points
            if outline := with_rough_landmarks(upright, categories):
                found.append(Photographed(categories, outline))
    if not found:
        raise bad_input(
            f"{folder} has no mask of a whole garment named CLASS-NAME.mask.png, where CLASS is "
            f"one of {', '.join(CLASSES)}"
        )
    return found


def _edge_in(path: Path) -> Array | None:
    try:
        with Image.open(path) as picture:
            mask = np.array(picture.convert("L")) > 0
    except (OSError, Image.DecompressionBombError) as error:
        raise bad_input(f"{path} is not a picture that can be read: {error}") from None
    if mask.mean() < _LEAST_SHARE:
        return None
    lines = contour_generator(z=np.pad(mask, 1), line_type="Separate").lines(0.5)
    shape = max(map(shapely.Polygon, lines), key=shapely.area).simplify(_TOLERANCE)
    points = shapely.get_coordinates(shape)[:-1]
    return points - box_centre(points)
