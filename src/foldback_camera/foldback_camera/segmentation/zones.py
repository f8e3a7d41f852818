"""Plain cloth that is only darker than the table, which the network may take for a shadow.

Such cloth is a zone of even colour that stands on a step, measured along its whole edge.
"""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.features import rim_of
from foldback_camera.segmentation.masks import closed, dilated, eroded, sums_by
from foldback_camera.segmentation.shade import length
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import quantile
from foldback_core.types import Array

_GRADUAL = 0.5
"""A change across three cells of under this share of the contrast is light, not an edge."""
_GRAIN = 1.9
"""Nor is one of under this many times the median change."""
_MOST_ZONES, _LEAST_ZONE = 12, 0.002
"""m²"""
_DOUBT, _MOST_DOUBT = 0.1, 0.05
"""Shares this far from 0 and 1 are doubtful. So much of the cloth may be, apart from its edge."""
_HALF_THINNEST = 0.0005
_SURE, _LIKELY = 4.0, 1.0
"""Steps, in standard errors: for a zone that the network takes for table, and for one in doubt."""


def _in_doubt(shares: Array) -> bool:
    doubtful = eroded((shares > _DOUBT) & (shares < 1 - _DOUBT))
    return bool(np.count_nonzero(doubtful) >= _MOST_DOUBT * np.count_nonzero(shares > 1 - _DOUBT))


def _zones(view: TopView, contrast: float, marks: Array) -> tuple[Array, Array]:
    """The zone that holds most of the rim, and (K, H, W) the largest others."""
    changes = length(dilated(view.colors) - eroded(view.colors))
    edges = closed(changes >= max(_GRADUAL * contrast, _GRAIN * quantile(changes[view.seen])))
    labels, _ = ndimage.label(~edges & ~marks)
    areas = sums_by(labels, view.seen) * view.pitch**2
    table = sums_by(labels, rim_of(view.seen) & (labels > 0)).argmax()
    areas[0] = areas[table] = 0
    largest = np.argsort(-areas)[:_MOST_ZONES]
    return labels == table, labels == largest[areas[largest] >= _LEAST_ZONE, None, None]


def with_raised_zones(view: TopView, shares: Array, contrast: float, marks: Array) -> Array:
    """The network's (H, W) `shares` of cloth, completed if it is in doubt or has found none."""
    if not _in_doubt(shares):
        return shares
    table, zones = _zones(view, contrast, marks)
    if not len(zones):
        return shares
    surface = Surface(view, table | zones.any(axis=0))
    heights, errors = surface.steps(zones)
    errors = errors * Surface(view, table).noise()
    votes = np.array([shares[zone].mean() for zone in zones])
    needed = np.maximum(_HALF_THINNEST, np.where(votes > _DOUBT, _LIKELY, _SURE) * errors)
    cloth = (votes > 0.5) | (heights > needed)
    return np.maximum(shares, dilated(np.asarray(zones[cloth].any(axis=0))) & ~marks)
