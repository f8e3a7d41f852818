"""The photographs in a fold's log: the garment and the table around it, as if from above."""

import base64
import io

import numpy as np
from PIL import Image

from foldback_core.formats.fold_log_records import PhotoRecord
from foldback_core.types import Observation

_PIXELS = 384
"""Along each side."""
_QUALITY = 80
_MARGIN = 0.08
"""Of table around the garment, m."""
_LEAST_SIDE = 0.5
"""So that a small fold does not look larger than its garment did, m."""
_BACKGROUND = (247, 247, 247)
"""For what the camera does not see."""


def photo_record(view: Observation) -> PhotoRecord | None:
    """A square around the garment, or around all that is seen if there is none.

    It is true to scale at the garment's median height. None if the view has no photograph.
    """
    points = view.garment_points if view.garment.any() else view.points
    if view.photo is None or not len(points):
        return None
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    side = round(max(float((high - low).max()) + 2 * _MARGIN, _LEAST_SIDE), 3)
    x, y = ((low + high + side) / 2).astype(float).round(3)
    pitch, height = side / _PIXELS, np.median(points[:, 2])
    pixel_to_base = [[0, -pitch, x], [-pitch, 0, y], [0, 0, height], [0, 0, 1]]
    homography = view.photo.projection @ pixel_to_base
    image = Image.fromarray(view.photo.colors).transform(
        (_PIXELS, _PIXELS),
        Image.Transform.PERSPECTIVE,
        (homography / homography[2, 2]).ravel()[:8].tolist(),
        Image.Resampling.BICUBIC,
        fillcolor=_BACKGROUND,
    )
    image.save(file := io.BytesIO(), "JPEG", quality=_QUALITY)
    return PhotoRecord(jpeg=base64.b64encode(file.getvalue()).decode(), corner=(x, y), side=side)
