"""Tops and pants as a person might lay them down, which the simulated cell's cuts never are."""

import numpy as np
import shapely

from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.outline import Outline, box_centre, box_sides
from foldback_garments.recognition.training.casual.pants import casual_pants
from foldback_garments.recognition.training.casual.tops import casual_top

_RECTANGULAR = 0.92
"""Nothing tells a garment that fills this share of its least box from a towel."""


def casual_cut(category: str, rng: np.random.Generator) -> Outline:
    """It is about 1 in size, and has yet to be given one in metres."""
    while True:
        points, marks = casual_pants(rng) if category == "pants" else casual_top(category, rng)
        if box_sides(shapely.Polygon(points), _RECTANGULAR) is None:
            middle, names = box_centre(points), LANDMARKS[CATEGORIES[category].family]
            return Outline(category, points - middle, {n: marks[n] - middle for n in names})
