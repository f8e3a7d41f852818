"""How far what the camera sees is from what was expected."""

from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.types import Array, Observation
from foldback_garments.folds.expectation import Expectation
from foldback_garments.folds.neatness import thickest_stack
from foldback_garments.recognition.alignment import alignment, in_view, ring_of
from foldback_garments.recognition.silhouette import Silhouette
from foldback_monitor.inspection.crease_error import crease_error

_RIM = 0.045  # m of a fold's edge, which its creases round
_LEAST_MIDDLE = 0.08  # of its area; a smaller middle gets half the rim
_LEAST_POINTS = 20
_RIDGE_QUANTILES = (0.2, 0.95)  # of the middle's heights, between which a ridge is measured
_FINGER = 0.016
_ROLLS = 0.0045
"""The cloth in its creases' rolls draws a good fold's outline in by this much on average."""


class Misfit(NamedTuple):
    """In metres."""

    protrusion: float
    """The farthest that the cloth lies outside the expected outline."""
    gap: float
    """The farthest that the expected outline lies from any cloth."""
    scatter: float
    """The mean distance between the two outlines."""
    swell: float
    """How much farther out the outline lies, on average, than a good fold's. A flap that misses
    its place widens the fold, whichever way it misses."""
    loft: float
    """How far the peak stands over the thickest stack."""
    ridge: float
    """How uneven its middle is, beyond what its layers explain. A corner that was left behind
    makes a crease there, and may not show in the outline."""
    bumps: float
    """How much the height changes over a finger's width, in the steepest quarter of its middle."""
    creases: float
    """See `crease_error`. A poor plan that is carried out well shows in nothing else."""


def aligned(expected: Expectation, edge: Array) -> Expectation:
    """Moved to fit the edge. A fold that has slid is no worse."""
    return expected.moved(*alignment(ring_of(expected.shape), edge))


def _ridge(expected: Expectation, thickness: float, seen: Silhouette) -> float:
    places = seen.points[:, :2]
    middle = expected.shape.buffer(-_RIM)
    if middle.area < _LEAST_MIDDLE * expected.shape.area:
        middle = expected.shape.buffer(-_RIM / 2)
    places = places[shapely.contains_xy(middle, *places.T)]
    if len(places) < _LEAST_POINTS:
        return 0.0
    layers = np.sum([shapely.contains_xy(layer, *places.T) for layer in expected.layers], axis=0)
    return float(
        np.ptp(np.quantile(seen.heights.at(places) - layers * thickness, _RIDGE_QUANTILES))
    )


def _bumps(seen: Silhouette) -> float:
    places = seen.points[:, :2]
    places = places[shapely.contains_xy(seen.shape.buffer(-_RIM / 2), *places.T)]
    if len(places) < _LEAST_POINTS:
        return 0.0
    steps = np.eye(2) * _FINGER / 2
    rises = (seen.heights.at(places + step) - seen.heights.at(places - step) for step in steps)
    return float(np.quantile(np.hypot(*rises), 0.75))


def misfit(
    expected: Expectation, thickness: float, seen: Silhouette, visible: Array, view: Observation
) -> Misfit:
    """`visible` is the `seen_edge`."""
    edge, ring = shapely.points(visible), ring_of(expected.shape)
    apart = shapely.distance(expected.shape.exterior, edge)
    return Misfit(
        float(shapely.distance(expected.shape, edge).max()),
        float(
            shapely.distance(seen.shape, shapely.points(ring[in_view(ring, view)])).max(initial=0)
        ),
        float(apart.mean()),
        float(np.where(shapely.contains(expected.shape, edge), -apart, apart).mean()) + _ROLLS,
        seen.peak - thickest_stack(expected.layers) * thickness,
        _ridge(expected, thickness, seen),
        _bumps(seen),
        crease_error(expected),
    )
