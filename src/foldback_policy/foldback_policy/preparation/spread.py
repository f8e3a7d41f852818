"""Telling from its outline whether a garment needs flattening, and whether it could be folded."""

import numpy as np
import shapely

from foldback_core.cell import Cell
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.recogniser import LEAST_FIT
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.network.admission import is_flat_enough
from foldback_policy.preparation.motions import highest_lift

_NARROWEST = 0.255  # m; a napkin that is folded exactly in half looks like a narrower towel
_NARROWEST_HALF = 0.135  # m; nearly half of the smallest napkin
_THICKEST_LAYER = 0.005  # m
_THINNEST_STACK = 0.008  # m; three layers, which any garment makes at under that half
_SURE = 0.7  # the fit from which the landmarks are believed
_NEARLY_A_BOX = 0.84  # the overlap of a rectangle's outline with the box of its corners
_LONGEST_TAIL = 0.2  # m of hanging cloth that may stay on the table, and still land flat


def _height(seen: Silhouette) -> float:
    return float(np.median(seen.points[:, 2]))


def is_a_scrap(seen: Silhouette, found: Recognition) -> bool:
    """Whether it is too narrow and too thin to be any garment, however that were folded."""
    return bool(found.outline.size.min() < _NARROWEST_HALF and _height(seen) < _THINNEST_STACK)


def _lacks_only_a_corner(seen: Silhouette, found: Recognition) -> bool:
    shape = shapely.Polygon(found.outline.points)
    box = shapely.oriented_envelope(shapely.Polygon(list(found.outline.landmarks.values())))
    boxy = (shape & box).area > _NEARLY_A_BOX * (shape | box).area
    return boxy and found.fit > _SURE and _height(seen) < _THINNEST_STACK


def looks_spread(seen: Silhouette, found: Recognition) -> bool:
    """Some folded shapes do too, so only the place network can say that flattening is done."""
    if found.outline.size.min() < _NARROWEST and _height(seen) > _THICKEST_LAYER:
        return False
    return found.state == "flat" or (is_flat_enough(found) and _lacks_only_a_corner(seen, found))


def would_be_admitted(found: Recognition) -> bool:
    """By the planner, as far as its shape goes."""
    return is_flat_enough(found) and found.fit >= LEAST_FIT


def flattens_well(found: Recognition, cell: Cell) -> bool:
    """Long sleeves land twisted, and legs that cannot hang nearly clear land tucked under."""
    short = bool(found.outline.size.max() < highest_lift(cell) + _LONGEST_TAIL)
    return found.family == "rectangle" or (short and found.category in ("tshirt", "shirt", "pants"))
