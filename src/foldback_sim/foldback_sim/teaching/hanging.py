"""What a lay leaves of a garment, for each pair of places that the hands could hold it by.

Hanging, each node sinks as low as its distances through the cloth to the two hands allow. What
sinks below its flat place has folded over, and lands out of place.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.places.flat_shape import GRASP_INSET, FlatShape
from foldback_garments.places.flatness import disorder

DIRTY_ERROR = 0.06
"""What a pinch that takes a second layer adds to a lay's disorder, m."""
WORST_ERROR = 0.3
"""The disorder of a heap, m."""
_USUAL_ERROR = 0.008  # m that even a perfect pair leaves
_STIFFNESS = 0.02  # m; cloth that would sink by less holds itself up
_LONGEST = 0.66  # m; a longer tail is not drawn out from under the rest
_MOST_TAIL_ERROR = 0.09  # m; however long a tail is, a move or two put it right
_FOLDED_SHARE = 1.6  # of how far a node sinks, if it lands on the garment
_BARE_SHARE = 0.25  # if it trails on the table, where one move puts it right
_FREE_END = 0.08  # m that a limb must trail past the rest for that
_LIMB_ERROR = 0.04  # m for a garment that is all limbs, which twist and cross the body
_DETOUR_ERROR = 0.07  # for each metre by which the way between the hands goes round
_CEILING = 0.59  # m; limbs that are held so untwist only if the garment hangs clear
_LEAST_SPAN = 0.16  # m
_NARROW_ERROR = 0.1  # m at least, when the hands are nearer than that
_STRAY_ERROR = 0.3  # for each metre between a pinch and its node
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


def _errors(behind: Array, hangs: Array) -> Array:
    """(P, M) how far each node lands from its place."""
    sunk = hangs - behind - _STIFFNESS
    body = np.where(sunk < 0, behind, 0).max(axis=1, keepdims=True)
    bare = (hangs > body) & (hangs.max(axis=1, keepdims=True) > body + _FREE_END)
    folded = sunk.clip(0) * np.where(bare, np.float32(_BARE_SHARE), np.float32(_FOLDED_SHARE))
    return folded + np.clip(2 * (hangs - _LONGEST), 0, _MOST_TAIL_ERROR)


def lay_table(shape: FlatShape) -> LayTable:
    tabled = np.r_[: shape.rim_count, shape.rim_count : len(shape.nodes) : _INNER_STEP]
    places, (first, second) = shape.nodes[tabled], np.triu_indices(len(tabled), 1)
    ways = places[second] - places[first]
    spans = np.linalg.norm(ways, axis=1, keepdims=True).astype(np.float32)
    normals = turned(ways / spans, np.pi / 2)
    normals *= np.sign(((shape.nodes.mean(axis=0) - places[first]) * normals).sum(1))[:, None]
    behind = normals @ shape.nodes.T - (normals * places[first]).sum(axis=1, keepdims=True)
    reach = shape.distances_from(places).astype(np.float32)
    one, other = reach[first] ** 2, reach[second] ** 2
    along = np.clip((one - other + spans**2) / (2 * spans), 0, spans)
    hangs = np.sqrt(np.minimum(one - along**2, other - (spans - along) ** 2).clip(0))
    lengths, detours = hangs.max(axis=1), reach[first, tabled[second]] - spans[:, 0]
    errors = _USUAL_ERROR + disorder(_errors(behind.astype(np.float32), hangs))
    errors += _LIMB_ERROR * shape.limb_share + _DETOUR_ERROR * detours * (lengths > _CEILING)
    errors = np.maximum(errors, _NARROW_ERROR * (spans[:, 0] < _LEAST_SPAN))
    outcomes = np.full((len(places), len(places), 3), (WORST_ERROR, _LONGEST, _LONGEST))
    outcomes[first, second] = np.column_stack([errors, lengths, behind.max(axis=1)])
    outcomes[second, first] = outcomes[first, second]
    return LayTable(places, outcomes)
