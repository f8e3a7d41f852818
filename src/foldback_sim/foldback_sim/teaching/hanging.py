"""What a lay leaves of a garment, for each pair of places that the hands could hold it by.

Hanging, each node sinks as low as its distances through the cloth to the two hands allow. What
sinks below its flat place has folded over, and lands out of place. The weights of `_disorders` are
a least-squares fit to the logarithms of what 2,100 simulated lays of flat garments left, plus 4 mm.
On garments that were held out, the fit is off by a factor of 1.6, root mean square.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_garments.places.flat_shape import GRASP_INSET, FlatShape

DIRTY_ERROR = 0.06
"""What a pinch that takes a second layer adds to a lay's disorder, m."""
WORST_ERROR = 0.3
"""The disorder of a heap, m."""
_USUAL_ERROR = 0.0066  # m that even a perfect pair leaves
_LIMB_ERROR = 0.025  # m for a garment that is all limbs, which twist
_STIFFNESS = 0.049  # m; cloth that would sink by less holds itself up
_MEAN_SINKING = 0.56  # for each metre by which the nodes sink beyond that, on average
_MOST_SINKING = 0.074  # and by which the worst does
_LONGEST = 0.64  # m; a longer tail is not drawn out from under the rest
_TAIL = 0.20  # for each metre beyond that
_UPRIGHT = 0.093  # m; cloth that reaches farther ahead of the hands flops over
_FLOP = 0.17  # for each metre beyond that
_LEVEL = 0.137  # m; cloth that reaches farther beside the hands droops
_DROOP = 0.24  # for each metre beyond that
_NARROW = 0.2  # m; hands that are nearer let the cloth bunch
_BUNCHING = 0.41  # for each metre under that
_STRAY_ERROR = 0.2  # for each metre between a pinch and its node
_MISS_ERROR = 0.01  # m for a pinch at the very edge
_INNER_STEP = 3  # one inner node in so many is tabled


class LayTable(NamedTuple):
    nodes: Array
    """(N, 2) places on the flat garment."""
    outcomes: Array
    """(N, N, 3) for each pair: the disorder that is left, how far the cloth hangs below the
    hands, and how far it reaches behind them when it lies flat, m."""

    def grasps(self, places: Array, depths: Array) -> Array:
        """(P, 3) for pinches at (P, 2) places, which are `depths` inside the edge.

        For each: its node, what it adds to the disorder by being off that node, and the least
        disorder that it could leave.
        """
        strays, nodes = KDTree(self.nodes).query(places)
        flaws = _STRAY_ERROR * strays + _MISS_ERROR * (depths < GRASP_INSET / 2)
        return np.column_stack([nodes, flaws, flaws + self.outcomes[..., 0].min(axis=1)[nodes]])


def _disorders(spans: Array, along: Array, behind: Array, hangs: Array) -> Array:
    """(P,) from the nodes' (P, M) flat coordinates from each first hand, and how low they hang."""
    sunk = (hangs - behind - _STIFFNESS).clip(0)
    beside = np.maximum(-along.min(axis=1), along.max(axis=1) - spans)
    return (
        _USUAL_ERROR
        + _MEAN_SINKING * sunk.mean(axis=1)
        + _MOST_SINKING * sunk.max(axis=1)
        + _TAIL * (hangs.max(axis=1) - _LONGEST).clip(0)
        + _FLOP * (-behind.min(axis=1) - _UPRIGHT).clip(0)
        + _DROOP * (beside - _LEVEL).clip(0)
        + _BUNCHING * (_NARROW - spans).clip(0)
    )


def lay_table(shape: FlatShape) -> LayTable:
    nodes = shape.nodes.astype(np.float32)
    places = nodes[np.r_[: shape.rim_count, shape.rim_count : len(nodes) : _INNER_STEP]]
    first, second = np.triu_indices(len(places), 1)
    starts, ways = places[first], places[second] - places[first]
    spans = np.linalg.norm(ways, axis=1, keepdims=True)
    normals = ways[:, ::-1] * np.array([-1, 1], np.float32) / spans
    normals *= np.sign(((nodes.mean(axis=0) - starts) * normals).sum(axis=1, keepdims=True))
    along, behind = (
        way @ nodes.T - (way * starts).sum(axis=1, keepdims=True) for way in (ways / spans, normals)
    )
    squares = shape.distances_from(places).astype(np.float32) ** 2
    one, other = squares[first], squares[second]
    under = np.clip((one - other + spans**2) / (2 * spans), 0, spans)
    hangs = np.sqrt(np.minimum(one - under**2, other - (spans - under) ** 2).clip(0))
    errors = _disorders(spans[:, 0], along, behind, hangs) + _LIMB_ERROR * shape.limb_share
    outcomes = np.full((len(places), len(places), 3), (WORST_ERROR, _LONGEST, _LONGEST))
    outcomes[first, second] = np.column_stack([errors, hangs.max(axis=1), behind.max(axis=1)])
    outcomes[second, first] = outcomes[first, second]
    return LayTable(places, outcomes)
