"""A picture of a frame, beside what each part of it was taken for."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from foldback_camera.perception import Perception
from foldback_camera.segmentation.network import OTHER
from foldback_camera.segmentation.table_view import SUNKEN
from foldback_core.errors import bad_input
from foldback_core.formats.files import write_atomically
from foldback_core.types import Array

_LEGEND = {
    "table": (200, 200, 200),
    "garment": (40, 190, 90),
    "other cloth": (240, 200, 40),
    "robot": (60, 110, 240),
    "obstacle": (235, 40, 40),
    "no depth": (200, 60, 220),
    "nothing seen": (0, 0, 0),
}
_ZOOM = 3
_TINT = 0.6
_LEGEND_HEIGHT = 30
"""Pixels."""


def _meanings(seen: Perception) -> Array:
    """(H, W, 3) each cell's colour in the legend."""
    view, blind = seen.view, np.zeros(seen.view.grid.shape, bool)
    blind[tuple(view.grid.project(seen.no_depth)[0].astype(int).T)] = True
    shown = view.has_depth | (view.color_gaps == 0)
    masks = {
        "table": shown & (view.heights > SUNKEN),
        "robot": view.hidden & shown | (seen.labels.cells == OTHER),
        "other cloth": seen.cloth_cells > 0,
        "garment": seen.cloth_cells == seen.garment,
        "obstacle": seen.obstacle_cells > 0,
        "no depth": blind,
    }
    colors = np.zeros((*view.grid.shape, 3))
    for name, mask in masks.items():
        colors[mask] = _LEGEND[name]
    return colors


def _frame(seen: Perception) -> Array:
    """(H, W, 3) its colours, or its heights in grey if it has none."""
    view = seen.view
    if view.colors.any():
        return view.colors * (view.color_gaps <= 8)[..., None]
    grey = (110 + 30 * np.arcsinh(view.heights / 0.005)).clip(0, 255) * view.has_depth
    return np.repeat(grey[..., None], 3, axis=2)


def picture_of(seen: Perception, landmarks: Mapping[str, Array]) -> Image.Image:
    """As projected onto the table, with the robot at the top and its left arm on the right."""
    frame, (rows, columns) = _frame(seen), np.multiply(_ZOOM, seen.view.grid.shape)
    panels = np.hstack([frame, frame + _TINT * (_meanings(seen) - frame)]).astype(np.uint8)
    picture = Image.new("RGB", (2 * columns, rows + _LEGEND_HEIGHT), "white")
    picture.paste(Image.fromarray(panels).resize((2 * columns, rows), Image.Resampling.BILINEAR))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    for index, (name, point) in enumerate(landmarks.items()):
        y, x = _ZOOM * seen.view.grid.project(point[None].astype(np.float32))[0][0]
        draw.circle((columns + x, y), 4, "white", "black")
        # Pairs that lie close together come one after the other, so their names take turns.
        offset, anchor = ((6, "lm"), (-6, "rm"))[(index + index // 2) % 2]
        place = (columns + x + offset, y)
        draw.text(place, name, "white", font, anchor, stroke_width=1, stroke_fill="black")
    for index, (name, color) in enumerate(_LEGEND.items()):
        draw.circle((20 + 130 * index, rows + _LEGEND_HEIGHT / 2), 7, color)
        draw.text((32 + 130 * index, rows + 7), name, "black", font)
    return picture


def write_picture(path: Path, seen: Perception, landmarks: Mapping[str, Array]) -> None:
    if (kind := {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}.get(path.suffix.lower())) is None:
        raise bad_input(f"the picture {path} must end in .png or .jpg")
    picture_of(seen, landmarks).save(data := io.BytesIO(), kind)
    write_atomically(path, data.getvalue())
