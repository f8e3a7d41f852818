"""The garment at one moment of a logged fold, ready to be drawn."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from foldback_core.formats.fold_log import Log
from foldback_core.formats.fold_log_records import Entry, PhotoRecord
from foldback_tools.logs.masks import Misplaced, misplaced

_THUMBNAIL = 160
"""Pixels along a side, on a page of many folds."""
_THUMBNAIL_QUALITY = 70
_THUMBNAIL_POINTS = 150
_LARGEST_PHOTO = 2048
"""No log was written with more pixels along a side."""


@dataclass(frozen=True)
class Snapshot:
    photo: PhotoRecord | None
    """None in the log of a camera without colour, or of an older release."""
    garment: Sequence[tuple[float, float, float]]
    obstacles: Sequence[tuple[float, float, float]]
    expected: Sequence[tuple[float, float]]
    """The outline that the inspector expected, if it judged this view."""
    misplaced: Misplaced | None
    """If it judged the view untidy."""

    def thumbnail(self) -> "Snapshot":
        """With a small photograph, or else with few points."""
        if photo := self.photo and _shrunk(self.photo):
            return replace(self, photo=photo, garment=(), obstacles=())
        few = self.garment[:: 1 + len(self.garment) // _THUMBNAIL_POINTS]
        return replace(self, photo=None, garment=few, obstacles=())


def _shrunk(photo: PhotoRecord) -> PhotoRecord | None:
    """None if it is damaged."""
    try:
        image = Image.open(io.BytesIO(base64.b64decode(photo.jpeg)), formats=["JPEG"])
        if max(image.size) > _LARGEST_PHOTO:
            return None
        image.thumbnail((_THUMBNAIL, _THUMBNAIL), reducing_gap=1.0)
        image.save(file := io.BytesIO(), "JPEG", quality=_THUMBNAIL_QUALITY)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return photo.model_copy(update={"jpeg": base64.b64encode(file.getvalue()).decode()})


def snapshot_at(log: Log, entry: Entry | None) -> Snapshot | None:
    """The latest view as of that entry, with its inspection. None if there was no view yet."""
    seen = photo = None
    for each in log.entries:
        seen, photo = each.seen or seen, each.photo or (None if each.seen else photo)
        if each is entry:
            break
    if entry is None or seen is None:
        return None
    expected = entry.inspection.expected if entry.inspection else []
    marks = None
    if len(expected) >= 3 and seen.garment and not entry.judged_neat:
        marks = misplaced(np.array(seen.garment), np.array(expected))
    return Snapshot(photo, seen.garment, seen.obstacles, expected, marks)


def before_and_after(log: Log) -> tuple[Snapshot | None, Snapshot | None]:
    """The first view, and the one that the verdict is of, or else the last."""
    first = next((entry for entry in log.entries if entry.seen), None)
    return snapshot_at(log, first), snapshot_at(
        log, log.verdict or next(iter(log.entries[-1:]), None)
    )
