"""Finding a half-folded garment again, after the operator has straightened it."""

from dataclasses import replace

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Observation
from foldback_policy.network.boxes import OrientedBox, axes, mismatch
from foldback_policy.network.frame import GarmentFrame, garment_xy

_MOST_TURN = 30  # degrees
_MOST_RESIZE = 0.05  # m, summed over both sides
_MOST_MISMATCH = 0.35  # of the silhouette
_METRES_PER_MISMATCH = 0.05


def moved_frame(frame: GarmentFrame, before: Observation, now: Observation) -> GarmentFrame:
    """`frame`, moved as the garment has been between the two views, or `UNFAMILIAR_GARMENT`."""
    old, points = OrientedBox(garment_xy(before), frame.yaw), garment_xy(now)

    def unlike(box: OrientedBox) -> tuple[float, float]:
        return np.abs(box.size - old.size).sum(), float(mismatch(box.silhouette, old.silhouette))

    turns = np.radians(np.arange(-_MOST_TURN, _MOST_TURN + 0.1, 0.5))
    boxes = (OrientedBox(points, frame.yaw + turn) for turn in turns)
    new = min(boxes, key=lambda box: np.dot(unlike(box), (1, _METRES_PER_MISMATCH)))
    resize, outline = unlike(new)
    if resize > _MOST_RESIZE or outline > _MOST_MISMATCH:
        raise FoldBackError(
            ErrorCode.UNFAMILIAR_GARMENT,
            f"cannot resume: the garment measures {new.size[0]:.2f} by {new.size[1]:.2f} m, "
            f"against {old.size[0]:.2f} by {old.size[1]:.2f} after the last completed stage, and "
            f"its outline differs by {outline:.0%}; lay it as it was then, turned by under "
            f"{_MOST_TURN} degrees, or start a new fold",
        )
    centre = new.centre + (frame.centre - old.centre) @ axes(old.yaw).T @ axes(new.yaw)
    return replace(frame, centre=centre, yaw=new.yaw, table=now.table)
