"""Moving a pick by a few centimetres, to where the whole flap turns with it."""

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.folds.creases import Crease, Stage

_BEHIND_THE_TIP, _MOST_SLIDE = 0.03, 0.04
_INSET, _NEAR_THE_TIP, _NEAR_THE_EDGE = 0.015, 0.015, 0.0075


def _to_the_middle(shape: shapely.Polygon, pick: Array, crease: Crease) -> Array:
    """Along the crease. A strip that one hand holds off its middle swings, and lands askew."""
    beside = pick - _BEHIND_THE_TIP * crease.outward
    section = shape & shapely.LineString([beside - crease.along, beside + crease.along])
    if section.is_empty:
        return np.zeros(2)
    off = (shapely.get_coordinates(section.centroid)[0] - beside) @ crease.along
    return np.clip(off, -_MOST_SLIDE, _MOST_SLIDE) * crease.along


def _to_the_tip(shape: shapely.Polygon, pick: Array, crease: Crease) -> Array:
    """A short sleeve that is held far from its tip does not turn over, and springs back."""
    sleeve = crease.split(shape)[1].buffer(-_INSET)
    if sleeve.is_empty:
        return np.zeros(2)
    rim = shapely.get_coordinates(sleeve.segmentize(_INSET / 4))
    way = rim[crease.beyond(rim) > crease.beyond(rim).max() - _NEAR_THE_TIP].mean(axis=0) - pick
    length = float(np.linalg.norm(way))
    return way * np.clip(length - _NEAR_THE_TIP, 0, _MOST_SLIDE) / max(length, _NEAR_THE_TIP)


def _to_the_edge(shape: shapely.Polygon, pick: Array, crease: Crease) -> Array:
    """Away from the crease. Cloth that lies beyond the hand flops back over the fold."""
    way = shape.buffer(-_INSET) & shapely.LineString([pick, pick + crease.outward])
    return min(max(way.length - _NEAR_THE_EDGE, 0), _MOST_SLIDE) * crease.outward


def pick_shift(
    shape: shapely.Polygon, pick: Array, crease: Crease, stage: Stage, family: str, alone: bool
) -> Array:
    """In flat coordinates. A hand is `alone` if no other holds its flap."""
    if stage.kind == "sleeves":
        return _to_the_tip(shape, pick, crease)
    shift = np.zeros(2)
    if alone and stage.kind != "long-sleeve":
        shift = _to_the_middle(shape, pick, crease)
    if stage.kind == "second-half" and family == "top":
        shift = shift + _to_the_edge(shape, pick + shift, crease)
    return shift
