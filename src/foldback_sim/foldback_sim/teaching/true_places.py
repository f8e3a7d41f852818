"""The true flat coordinates of the cloth that a camera can see. Only teachers may read them."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array, Points
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.flatness import flatness_of
from foldback_garments.places.pinch_heights import GRIPS, pinch_heights
from foldback_garments.places.place_map import PITCH, Lays, PlaceMap, Places, best_apart
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.optics.raster import corner_weights, rasterise
from foldback_sim.teaching.hanging import DIRTY_ERROR, LayTable
from foldback_sim.teaching.pulling import DIRTY_LOSS, mended_shares

_PIXEL = 0.003
"""Where a pixel's ray meets the table, it is this far from the next, m."""
_FINGERS = np.array([0.011, 0.024])
"""Half the size in x and y of what the fingers gather, m."""
_MISSED = 1.6
"""However the hand errs, it misses cloth that is farther off than so many times that."""
_PAD = (-0.0052, -0.0008)
"""From a layer that is never taken to one that always is, its height over the fingertip, m."""
_OTHER_LAYER = 0.05
"""Cloth whose place is farther off than this is another layer, m."""
_NEAR_SAMPLES = 64
_GRASPS = 80


def visible_cloth(garment: Garment, vertices: Points, eye: Array) -> tuple[Points, Array]:
    """(N, 3) points of the cloth's top that `eye` sees, with z over the table; (N, 2) places."""
    flat, triangles = garment.mesh
    top = vertices - (0, 0, TABLE_Z - garment.material.thickness / 2)
    eye = eye - (0, 0, TABLE_Z)
    depths = 1 - top[:, 2:] / eye[2]
    hits = eye[:2] + (top[:, :2] - eye[:2]) / depths
    pixels = (hits - hits.min(axis=0)) / _PIXEL
    homogeneous = np.hstack([pixels * depths, depths])
    weights = corner_weights(homogeneous, triangles)
    width, height = pixels.max(axis=0).astype(int) + 2
    faces = rasterise(homogeneous, triangles, weights, height, width)[1]
    rows, columns = np.nonzero(faces >= 0)
    met = faces[rows, columns]
    shares = np.einsum("nkj,jn->nk", weights[met], np.array([columns, rows, np.ones(len(met))]))
    shares /= shares.sum(axis=1, keepdims=True)
    both = np.einsum("nk,nkj->nj", shares, np.hstack([top, flat])[triangles[met]])
    return both[:, :3], both[:, 3:]


def true_places(
    garment: Garment, shape: FlatShape, table: LayTable, vertices: Points, eye: Array
) -> PlaceMap:
    """With the point nearest the middle of each cell of the table, among the cell's highest."""
    points, places = visible_cloth(garment, vertices, eye)
    cells = np.rint(points[:, :2] / PITCH)
    off_middle = np.linalg.norm(points[:, :2] - cells * PITCH, axis=1)
    order = np.argsort(off_middle - points[:, 2] / 2)
    kept = order[np.unique((cells @ [4096, 1])[order], return_index=True)[1]]
    points, places = points[kept], places[kept]
    single = single_layers(garment, vertices, points, places)
    nodes, flaws, least = table.grasps(places, shape.depth(places)).T
    clean = (single * GRIPS).max(axis=1)
    dirt = DIRTY_ERROR * (1 - clean)
    grasps = best_apart(points, least + dirt, _GRASPS)
    held, added = nodes[grasps].astype(int), (flaws + dirt)[grasps]
    errors, lengths, depths = np.moveaxis(table.outcomes[np.ix_(held, held)], 2, 0)
    spans = cdist(places[grasps], places[grasps])
    lays = Lays(grasps, errors + added + added[:, None], spans, lengths, depths)
    flatness = flatness_of(Places(points, places, sure := np.ones(len(kept)), shape))
    mends = mended_shares(shape, flatness, places) * (clean - DIRTY_LOSS * (1 - clean))
    return PlaceMap(points, places, sure, shape, single, mends, lays, flatness.disorder)


def single_layers(garment: Garment, vertices: Points, points: Points, places: Array) -> Array:
    """(N, 2) the chance that either pinch at each point takes no cloth but that at its place."""
    flat, triangles = garment.mesh
    both = np.hstack([vertices - (0, 0, TABLE_Z), flat])
    both = np.vstack([both, both[triangles].mean(axis=1)])
    tree = KDTree(both[:, :2] / _FINGERS)
    gaps, near = tree.query(points[:, :2] / _FINGERS, _NEAR_SAMPLES, distance_upper_bound=_MISSED)
    met = both[np.minimum(near, len(both) - 1)]
    other = np.linalg.norm(met[..., 3:] - places[:, None], axis=2) > _OTHER_LAYER
    between = np.interp(gaps, (1, _MISSED), (1, 0))
    high_enough = np.interp(met[..., 2] - pinch_heights(points).T[..., None], _PAD, (0, 1))
    return 1 - (other * between * high_enough).max(axis=2).T
