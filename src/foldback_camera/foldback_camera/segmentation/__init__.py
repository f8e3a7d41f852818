"""Telling the garment from the table, whatever the light.

Flat cloth is thinner than stereo noise, so a small network finds it in an image from above, mostly
by colour and shape. Whatever stands clear of the table is cloth too.
"""

from typing import NamedTuple

import numpy as np

from foldback_camera.segmentation.bare_table import Split, split
from foldback_camera.segmentation.edge import garment_points
from foldback_camera.segmentation.outline import garment_shares
from foldback_camera.segmentation.recorded import Marks, marks_in_view, marks_of
from foldback_camera.segmentation.top_view import TopView, top_view
from foldback_camera.table import fit_table, heights_above, plane_through
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud

_THINNING = 5


class Segmentation(NamedTuple):
    garment: Array
    """(N,) which points are garment."""
    table: Array
    """(3,) the table's plane."""
    waves: Array
    """(H, W) how far the bare table seems to lie above that plane."""
    view: TopView
    found: Split
    patch: Array
    """(H, W) the garment's cells."""


def _plane_through(view: TopView, bare: Array) -> Array:
    """(3,) what the first fit of the table missed, which the garment drew toward itself."""
    cells = np.flatnonzero(bare & view.seen)[::_THINNING]
    design = np.ones((3, len(cells)))
    design[:2] = view.position(np.array(np.divmod(cells, bare.shape[1])).T).T
    return plane_through(design, view.heights.take(cells), np.ones(len(cells), bool))


def find_garment(cloud: Cloud, settings: IngestSettings, marks: Marks | None) -> Segmentation:
    """In a cropped cloud in `base`."""
    table = fit_table(cloud.points)
    heights = heights_above(table, cloud.points)
    view = top_view(cloud, heights)
    found = split(view, settings, marks_in_view(view, marks, settings))
    patch, shares = garment_shares(view, found)
    garment = garment_points(cloud, heights, view, found._replace(shares=shares), patch)
    missed = _plane_through(view, found.table & ~patch)
    x, y = (
        view.origin[axis] + (np.arange(patch.shape[axis]) + 0.5) * view.pitch for axis in (0, 1)
    )
    waves = found.surface.heights - (missed[0] * x[:, None] + missed[1] * y + missed[2])
    return Segmentation(garment, table + missed, waves, view, found, patch)


def segment(
    cloud: Cloud, settings: IngestSettings, empty_table: Cloud | None = None
) -> tuple[Array, Array]:
    """(N,) which points of a cropped cloud in `base` are garment, and the table's plane."""
    marks = None if empty_table is None else marks_of(empty_table, settings)
    return find_garment(cloud, settings, marks)[:2]
