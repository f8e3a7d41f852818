"""How far what the camera sees is from what was expected."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from foldback_core.types import Array, Observation
from foldback_garments.folds.neatness import thickest_stack
from foldback_garments.outline import turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.tracing import resampled
from foldback_monitor.inspection.expectation import Expectation

_PITCH, _BLUR = 0.005, 1.0
_SHADOW_MARGIN, _LEAST_SEEN = 0.02, 12
_ROLLS = 0.0045
"""The cloth in its creases' rolls draws a good fold's outline in by this much on average."""
_ROUNDS, _OUTLYING = 12, 0.015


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


def _ring(shape: shapely.Polygon) -> Array:
    return resampled(shapely.get_coordinates(shape), max(int(shape.length / _PITCH), _LEAST_SEEN))


def in_view(places: Array, view: Observation) -> Array:
    """(N,) whether no arm hides each of (N, 2) places on the table."""
    if not len(view.robot):
        return np.ones(len(places), bool)
    rays, floor = view.robot - view.viewpoint, view.table_height(*places.mean(axis=0))
    lengths = (floor - view.viewpoint[2]) / np.minimum(rays[:, 2:], -_PITCH)
    shadows = KDTree(view.viewpoint[:2] + rays[:, :2] * lengths, balanced_tree=False)
    return np.isinf(shadows.query(places, distance_upper_bound=_SHADOW_MARGIN)[0])


def seen_edge(seen: Silhouette, view: Observation) -> Array:
    """(K, 2) the garment's own edge, without that of an arm's shadow."""
    edge = ndimage.gaussian_filter1d(_ring(seen.shape), _BLUR, axis=0, mode="wrap")
    visible = in_view(edge, view)
    return edge[visible] if visible.sum() >= _LEAST_SEEN else edge


def aligned(expected: Expectation, edge: Array) -> Expectation:
    """Moved to fit the edge, by iterative closest points. A fold that has slid is no worse."""
    ring = _ring(expected.shape)
    tree, turn, shift = KDTree(ring), 0.0, np.zeros(2)
    for _ in range(_ROUNDS):
        gaps, nearest = tree.query(turned(edge - shift, -turn))
        weights = 1 / np.maximum(gaps, _OUTLYING)
        source, target = (np.average(each, 0, weights) for each in (ring[nearest], edge))
        spokes = (ring[nearest] - source) @ [1, 1j], (edge - target) @ [1, 1j]
        turn = float(np.angle(np.vdot(spokes[0] * weights, spokes[1])))
        shift = target - turned(source, turn)
    return expected.moved(turn, shift)


def misfit(
    expected: Expectation, thickness: float, seen: Silhouette, visible: Array, view: Observation
) -> Misfit:
    """`visible` is the `seen_edge`."""
    edge, ring = shapely.points(visible), _ring(expected.shape)
    apart = shapely.distance(expected.shape.exterior, edge)
    return Misfit(
        float(shapely.distance(expected.shape, edge).max()),
        float(
            shapely.distance(seen.shape, shapely.points(ring[in_view(ring, view)])).max(initial=0)
        ),
        float(apart.mean()),
        float(np.where(shapely.contains(expected.shape, edge), -apart, apart).mean()) + _ROLLS,
        seen.peak - thickest_stack(expected.layers) * thickness,
    )
