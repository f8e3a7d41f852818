"""The fabrics and poses of the simulated cell's garments, and the drawing of one."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_core.types import Array
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.cuts import draw_outline
from foldback_garments.cuts.pattern import Cut
from foldback_garments.outline import Outline, turned
from foldback_garments.outline_file import read_outline
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.scenery.table import draw_photo, draw_table_color
from foldback_sim.cell.wrinkles import Wrinkle
from foldback_sim.physics.fabric import Material
from foldback_sim.scene import Scene

_CENTRE = np.array([0.68, 0.0])
_MOST_SHIFT = 0.06
_POSE_DRAWS = 200
_LEAST_CONTRAST = 0.25
_TABLE_FRICTION, _CLOTH_FRICTION = (0.3, 0.9), (0.5, 0.9)
_RESILIENCE = (3.0, 8.0)
"""From cloth that takes a crease to cloth that stands in a loop, as real folds do."""
_CORNERS = ("corner", "hem", "waist", "cuff_outer")
"""The landmarks at which a wrinkle may be."""
_PRINT_RADIUS = (-0.07, 0.07)
"""A garment has no print if this is negative."""


@dataclass(frozen=True)
class CategoryRanges:
    """Pairs are the least and greatest value drawn, in metres."""

    bending_length: tuple[float, float]
    thickness: tuple[float, float]
    usual_yaw: float = 0.0
    turn: float = 30.0
    """The most that it is turned from `usual_yaw`, in degrees."""


CATEGORIES = {
    "napkin": CategoryRanges((0.014, 0.028), (0.001, 0.002), turn=180),
    "towel": CategoryRanges((0.015, 0.030), (0.002, 0.0065), turn=180),
    "pants": CategoryRanges((0.017, 0.035), (0.002, 0.004)),
    "tshirt": CategoryRanges((0.012, 0.022), (0.0015, 0.0025), usual_yaw=90),
    "shirt": CategoryRanges((0.016, 0.028), (0.0015, 0.0025), usual_yaw=90),
    "long-tshirt": CategoryRanges((0.012, 0.024), (0.0015, 0.003), usual_yaw=90),
    "hoodie": CategoryRanges((0.016, 0.028), (0.0025, 0.0045), usual_yaw=90),
    "sleeveless": CategoryRanges((0.012, 0.022), (0.0015, 0.0025), turn=180),
    "skirt": CategoryRanges((0.014, 0.030), (0.0015, 0.0035), turn=180),
    "other": CategoryRanges((0.012, 0.028), (0.0015, 0.003), turn=180),
}


@lru_cache(maxsize=1)
def _outlines_in(folder: Path) -> list[Outline]:
    return [read_outline(path) for path in sorted(folder.glob("[!.]*.json"))]


def _shape(scene: Scene) -> Outline:
    if (path := Path(scene.outline)).is_dir() and scene.outline:
        outlines = [each for each in _outlines_in(path) if each.category == scene.garment]
        if not outlines:
            raise bad_input(
                f"the folder {path} has no outline file of the category {scene.garment}"
            )
        return outlines[scene.seed % len(outlines)]
    if scene.outline:
        return read_outline(path)
    return draw_outline(scene.garment, scene.random("cut"), scene.size, scene.cut == "unusual")


def _material(scene: Scene, category: CategoryRanges) -> Material:
    cut = Cut(scene.random("fabric"), scene.cut == "unusual")
    ranges = category.bending_length, category.thickness, _TABLE_FRICTION, _CLOTH_FRICTION
    bending_length, thickness, table_friction, cloth_friction = (cut.between(*r) for r in ranges)
    return Material(
        scene.bending or bending_length,
        thickness,
        scene.friction or table_friction,
        cloth_friction,
        resilience=scene.random("creases").uniform(*_RESILIENCE),
    )


def _pose(scene: Scene, category: CategoryRanges, outline: Array) -> tuple[Array, float]:
    """A centre and a yaw, drawn among those that keep the garment in the folding area.

    If the usual turns have none, any turn will do. If it fits at none, it lies in the middle.
    """
    rng, (low, high) = scene.random("pose"), np.reshape(FOLDING_AREA.bounds, (2, 2))
    for most_turn in (category.turn, 180):
        for turn, bearing, share in rng.uniform([-1, 0, 0], [1, 2 * np.pi, 1], (_POSE_DRAWS, 3)):
            turn = turn * most_turn if scene.rotate is None else scene.rotate
            yaw = np.radians(category.usual_yaw + turn)
            centre = _CENTRE + turned(np.array([_MOST_SHIFT * np.sqrt(share), 0]), bearing)
            laid = turned(outline, yaw) + centre
            if ((laid >= low) & (laid <= high)).all():
                return centre, yaw
    yaw = np.radians(category.usual_yaw + (scene.rotate or 0))
    laid = turned(outline, yaw)
    return (low + high - laid.min(axis=0) - laid.max(axis=0)) / 2, yaw


def draw_garment(scene: Scene) -> Garment:
    """The scene's garment. Giving its size, fabric or turn leaves every other draw as it was."""
    if scene.physics == "mujoco":
        require("mujoco", "mujoco")
    shape, rng = _shape(scene), scene.random("garment")
    category = CATEGORIES[shape.category]
    colors = rng.random((64, 3))
    contrast = np.linalg.norm(colors - draw_table_color(scene), axis=1)
    garment = Garment(
        shape,
        *_pose(scene, category, shape.points),
        material=_material(scene, category),
        colors=np.vstack([colors[contrast > _LEAST_CONTRAST][:2], colors[-1]]),
        stripes=np.eye(3)[rng.integers(3), :2] * rng.uniform(8, 25),
        print_radius=rng.uniform(*_PRINT_RADIUS),
        physics=scene.physics,
        photo=draw_photo(scene),
    )
    if scene.start == "flat":
        return garment
    if scene.start == "crumpled":
        return replace(garment, crumpling=int(scene.random("heap").integers(2**62)))
    corners = np.array([p for name, p in shape.landmarks.items() if name.startswith(_CORNERS)])
    return replace(garment, wrinkle=Wrinkle.draw(corners, garment.material.bending_length, rng))
