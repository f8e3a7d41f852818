"""A flat garment as evenly spread nodes, with the distances between them through the cloth."""

from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_garments.outline import largest_part
from foldback_garments.recognition.tracing import resampled

GRASP_INSET = 0.013
"""How far inside its edge a garment is best pinched, m."""
_SPACING = 0.035
"""Between nodes, m."""
_CELL = 0.004
"""Of the raster that gives the distance to the edge, m."""
_CORNER_TOLERANCE = 0.012
"""A corner of the outline stands out by more than this, m."""
_SIGHT_SHARES = np.linspace(0, 1, 14)[1:-1]
"""Where a straight line between two nodes is tested for lying on the cloth."""


class FlatShape:
    """Made from a (K, 2) outline in flat coordinates."""

    def __init__(self, outline: Array) -> None:
        self.outline = outline
        polygon = largest_part(shapely.Polygon(outline).buffer(0))
        self.limb_share = 1 - float(polygon.area / polygon.convex_hull.area)
        """The share of its convex hull that lies between sleeves, legs and body."""
        low, high = np.reshape(polygon.bounds, (2, 2))
        self._origin = low - 2 * _CELL
        inside = shapely.contains_xy(polygon, *_grid(self._origin, high + 3 * _CELL, _CELL))
        self._depths = _CELL * (ndimage.distance_transform_edt(inside) - 0.5)
        rim = _rim(largest_part(polygon.buffer(-GRASP_INSET, join_style="mitre")))
        inner = np.stack(_grid(low, high, _SPACING), axis=-1).reshape(-1, 2)
        self.nodes: Array = np.vstack([rim, inner[self.depth(inner) > _SPACING]])
        """(M, 2) those along the edge come first."""
        self.rim_count = len(rim)
        self._tree = KDTree(self.nodes)

    def depth(self, places: Array) -> Array:
        """(...) how far (..., 2) places are inside the edge. It is just under 0 outside."""
        rows, columns = np.moveaxis((places - self._origin) / _CELL + 0.5, -1, 0).astype(int)
        return self._depths[
            rows.clip(0, self._depths.shape[0] - 1), columns.clip(0, self._depths.shape[1] - 1)
        ]

    def nearest_nodes(self, places: Array) -> Array:
        return np.asarray(self._tree.query(places)[1])

    def middle_of(self, among: Array) -> int:
        """The node that is nearest the middle of those that an (M,) mask keeps."""
        gaps = np.linalg.norm(self.nodes - self.nodes[among].mean(axis=0), axis=1)
        return int(np.where(among, gaps, np.inf).argmin())

    def distances_from(self, places: Array) -> Array:
        """(N, M) the shortest ways through the cloth from (N, 2) places to every node."""
        straight = np.linalg.norm(places[:, None] - self.nodes, axis=2)
        return straight + self._detours[self.nearest_nodes(places)]

    @cached_property
    def _detours(self) -> Array:
        """(M, M) how much longer the way through the cloth is than a straight line."""
        first, second = np.triu_indices(len(self.nodes), 1)
        starts, ways = self.nodes[first], self.nodes[second] - self.nodes[first]
        clear = self.depth(starts + _SIGHT_SHARES[:, None, None] * ways).min(axis=0) > 0
        straight = np.linalg.norm(self.nodes[:, None] - self.nodes, axis=2)
        links = np.zeros_like(straight)
        links[first[clear], second[clear]] = straight[first[clear], second[clear]]
        return np.minimum(floyd_warshall(links, directed=False) - straight, 1.0)


def _grid(low: Array, high: Array, pitch: float) -> tuple[Array, ...]:
    lines = (np.arange(a, b, pitch) for a, b in zip(low, high, strict=True))
    return np.meshgrid(*lines, indexing="ij")


def _rim(polygon: shapely.Polygon) -> Array:
    """Its corners, and points spread along the edge between them."""
    corners = shapely.get_coordinates(polygon.simplify(_CORNER_TOLERANCE))[:-1]
    edge = resampled(shapely.get_coordinates(polygon), int(polygon.length / _SPACING))
    return np.vstack([corners, edge[KDTree(corners).query(edge)[0] > _SPACING / 2]])
