"""The part of the camera's image that shows the garment, for policies that read pixels."""

import numpy as np
from scipy.spatial import KDTree

from foldback_core.errors import bad_input
from foldback_core.types import Array, Cloud, Points

_ON_GARMENT = 0.012
_BORDER = 1.15


def close_up(cloud: Cloud, garment: Points, side: int) -> Array:
    """`Observation.close_up`, from a cloud in `base` and its sampled garment points."""
    if cloud.points.ndim != 3 or cloud.colors is None:
        raise bad_input("this model reads the camera's image, so it needs organised colour clouds")
    on_garment = np.isfinite(cloud.points.sum(axis=2))
    distances, _ = KDTree(garment).query(cloud.points[on_garment], distance_upper_bound=_ON_GARMENT)
    on_garment[on_garment] = np.isfinite(distances)
    pixels = np.argwhere(on_garment) if on_garment.any() else np.zeros((1, 2))
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    ticks = (low + high) / 2 + np.linspace(-0.5, 0.5, side)[:, None] * _BORDER * (high - low).max()
    square = np.ix_(*np.rint(ticks).astype(int).clip(0, np.subtract(on_garment.shape, 1)).T)
    positions = np.where(on_garment[square][..., None], cloud.points[square], np.nan)
    return np.concatenate([positions, cloud.colors[square] / 255], axis=2, dtype=np.float32)
