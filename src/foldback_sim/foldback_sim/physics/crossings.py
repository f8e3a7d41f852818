"""Whether cloth has passed through itself."""

import numpy as np

from foldback_core.types import Array


def crossings(vertices: Array, triangles: Array) -> int:
    """How many edges pass through a triangle that they do not touch."""
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    count = 0
    for edge in edges:
        a, b, c = vertices[triangles[~np.isin(triangles, edge).any(axis=1)]].transpose(1, 0, 2)
        start, end = vertices[edge]
        systems = np.stack([np.broadcast_to(start - end, a.shape), b - a, c - a], axis=2)
        sound = np.abs(np.linalg.det(systems)) > 1e-12
        t, u, v = np.linalg.solve(systems[sound], (start - a)[sound, :, None])[..., 0].T
        count += int(((t > 0) & (t < 1) & (u > 0) & (v > 0) & (u + v < 1)).sum())
    return count
