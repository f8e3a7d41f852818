"""An animation and stills of a simulated fold, and its final mask over the reference's."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from foldback_core.formats.files import write_atomically
from foldback_core.types import Array
from foldback_garments.folds.overlap import mask_iou
from foldback_sim.cell.optics.render import look, pinhole_rays
from foldback_sim.cell.scenery.room import Snapshot
from foldback_sim.cell.world import World
from foldback_sim.scoring.neat import write_cloth
from foldback_sim.scoring.scorer import reference_of, top_down_mask

ANIMATION, MASK, STILLS = "fold.gif", "mask.png", "stills.png"
_SIZE = (480, 340)
_MASK_SIDE = 640  # pixels
_MASK_SCALE = 480  # pixels per metre
_FRAME_MS, _MAX_FRAMES = 100, 150
_MAX_PILE_FRAMES = 400
_OF_A_FOLD = np.array([[1.50, -0.34, 1.02], [0.68, 0.0, -0.12]])
_OF_A_PILE = np.array([[2.05, -0.15, 1.75], [0.58, -0.15, -0.12]])
"""Where the spectator stands, and what it looks at."""
_CAPTIONS = {
    "preparing": "#30343c",
    "planned": "#30343c",
    "mending": "#b86a00",
    "judged": "#1e7a3c",
    "rolled_back": "#b86a00",
    "repaired": "#b86a00",
    "stage_done": "#30343c",
    "parking": "#b3261e",
    "finished": "#30343c",
}


def _spectator(world: World) -> Array:
    eye, target = _OF_A_PILE if world.scene.pile else _OF_A_FOLD
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    pose = np.column_stack([right, np.cross(forward, right), forward, eye])
    return pinhole_rays(pose, *_SIZE, np.array([520, 520, _SIZE[0] / 2, _SIZE[1] / 2]))[1]


def _caption(image: Image.Image, text: str, color: str) -> None:
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, image.height - 28, image.width, image.height), fill=color)
    draw.text((8, image.height - 23), text, fill="white", font=ImageFont.load_default(15))


def _view(world: World, snapshot: Snapshot, rays: Array) -> Image.Image:
    colors = look(world.parts(snapshot), rays).colors
    return Image.fromarray((colors * 255).astype(np.uint8))


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _stills(world: World) -> bytes:
    highest = max(world.frames, key=lambda frame: frame.vertices[:, 2].max())
    moments = {"before": world.frames[0], "during": highest, "after": world.frames[-1]}
    strip, rays = Image.new("RGB", (len(moments) * _SIZE[0], _SIZE[1])), _spectator(world)
    for index, (name, snapshot) in enumerate(moments.items()):
        image = _view(world, snapshot, rays)
        _caption(image, f"Simulated {world.scene.garment}, {name}", _CAPTIONS["planned"])
        strip.paste(image, (index * _SIZE[0], 0))
    return _png(strip.quantize(128, Image.Quantize.FASTOCTREE))


def _frame(
    world: World, snapshot: Snapshot, rays: Array, events: Sequence[Mapping[str, Any]]
) -> Image.Image:
    image = _view(world, snapshot, rays)
    past = [e for e in events if e["kind"] in _CAPTIONS and e["time"] <= snapshot.time]
    text, color = "", _CAPTIONS["planned"]
    if past:
        text, color = past[-1]["message"], _CAPTIONS[past[-1]["kind"]]
        if not all(verdict["verified"] for verdict in past[-1].get("verdicts", ())):
            color = "#b3261e"
    _caption(image, f"Simulated, {snapshot.time:.0f} s: {text}", color)
    return image.quantize(96, Image.Quantize.FASTOCTREE)


def _animation(world: World, events: Sequence[Mapping[str, Any]]) -> bytes:
    start = min((e["time"] for e in events if e["kind"] in ("preparing", "planned")), default=0.0)
    shown = [frame for frame in world.frames if frame.time >= start] or [world.frames[-1]]
    rays, stride = _spectator(world), max(4, len(shown) // _MAX_FRAMES)
    if world.scene.pile:
        shown, stride = [*world.film, shown[-1]], 1 + len(world.film) // _MAX_PILE_FRAMES
    frames = [_frame(world, frame, rays, events) for frame in shown[::-stride][::-1]]
    file = io.BytesIO()
    durations = [_FRAME_MS] * (len(frames) - 1) + [1500]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def draw_masks(layers: Mapping[str, shapely.Geometry], centre: Array) -> Image.Image:
    """Each shape in its colour, over the earlier ones, from above with the robot at the bottom."""
    offsets = ((_MASK_SIDE - 1) / 2 - np.arange(_MASK_SIDE)) / _MASK_SCALE
    x, y = np.meshgrid(centre[0] + offsets, centre[1] + offsets, indexing="ij")
    image = Image.new("RGB", (_MASK_SIDE, _MASK_SIDE), "white")
    for color, shape in layers.items():
        shapely.prepare(shape)
        image.paste(color, mask=Image.fromarray(shapely.intersects_xy(shape, x, y)))
    return image


def _mask_picture(world: World) -> bytes:
    stages = reference_of(world)
    goal = shapely.Polygon() if stages is None else top_down_mask(stages[-1], world.cloth.triangles)
    final = top_down_mask(world.cloth.vertices, world.cloth.triangles)
    start = shapely.Polygon(world.garment.on_table(world.garment.outline))
    both = (goal & final).buffer(0)
    layers = {"#ececec": start, "#4477cc": goal, "#ee8833": final, "#55aa66": both}
    image = draw_masks(layers, world.garment.centre)
    iou = mask_iou(final, goal)
    legend = f"Simulated. IoU {iou:.2f}. Green: both; orange: result only; blue: reference only"
    _caption(image, legend, _CAPTIONS["finished"])
    return _png(image)


def write_pictures(world: World, events: Sequence[Mapping[str, Any]], folder: Path) -> None:
    """Write the three pictures and the cloth, or of a pile only the animation.

    `events` are summaries, on the world's clock.
    """
    write_atomically(folder / ANIMATION, _animation(world, events))
    if world.scene.pile:
        return
    write_atomically(folder / MASK, _mask_picture(world))
    write_cloth(world.garment, world.cloth.vertices, world.scene, folder)
    write_atomically(folder / STILLS, _stills(world))
