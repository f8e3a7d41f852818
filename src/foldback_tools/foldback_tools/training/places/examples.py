"""Pictures of simulated cloth as the cell's camera sees it, with the truth to learn."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from foldback_camera.ingest import ingest
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Observation, Points, RobotState
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.network import DEEPEST, SHAPE_CELLS, SHAPE_PITCH
from foldback_garments.places.picture import Picture, picture_of
from foldback_garments.places.place_map import PITCH, PlaceMap
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.teaching.hanging import lay_table
from foldback_sim.teaching.true_places import true_places

LABELS = 11
"""For each cell: whether it is cloth, its place's x and y, its height, its depth, the two of
`single`, the three of `LayTable.grasps`, and `mends`."""
_CAMERAS = {"wide": 0.7, "usual": 0.1, "moved": 0.05, "overhead": 0.15}
_PHOTO_SHARE = 0.3
_LEAST_SEEN = 0.6
"""A view that shows less of the cloth than this share has lost it."""
_SYMMETRY_COUNTS = {"napkin": 8, "towel": 4}


class Example(NamedTuple):
    planes: Array
    """(H, W, PLANES)"""
    labels: Array
    """(H, W, LABELS)"""
    shape: Array
    """(SHAPE_CELLS, SHAPE_CELLS) as a `Prediction` has it."""
    summary: Array
    """(2,) the garment's disorder, and how many of the `SYMMETRIES` it has."""


class Subject:
    """A garment, with what is true of it however it lies."""

    def __init__(self, garment: Garment) -> None:
        self.garment, self.shape = garment, FlatShape(garment.outline)
        self.table, self.grid = lay_table(self.shape), _shape_grid(garment.outline)

    def true_places(self, vertices: Points, eye: Array) -> PlaceMap:
        return true_places(self.garment, self.shape, self.table, vertices, eye)


def _shape_grid(outline: Array) -> Array:
    ticks = (np.arange(SHAPE_CELLS) - (SHAPE_CELLS - 1) / 2) * SHAPE_PITCH
    x, y = np.meshgrid(ticks, ticks, indexing="ij")
    polygon = shapely.Polygon(outline)
    distances = shapely.distance(polygon.exterior, shapely.points(x, y)).clip(0, DEEPEST)
    return np.where(shapely.contains_xy(polygon, x, y), distances, -distances)


class Studio:
    """A cell that shows one garment. The seed draws its camera, table, light and colours."""

    def __init__(self, subject: Subject, seed: int, photos: Path | None = None) -> None:
        rng = np.random.default_rng(seed)
        camera = rng.choice(list(_CAMERAS), p=list(_CAMERAS.values()))
        prints = str(photos) if photos and rng.random() < _PHOTO_SHARE else ""
        self._world = World(Scene(garment="napkin", seed=seed, camera=camera, photos=prints))
        look = {
            name: getattr(self._world.garment, name)
            for name in ("colors", "stripes", "print_radius", "photo")
        }
        garment = replace(subject.garment, **look)
        garment.__dict__["mesh"] = subject.garment.mesh
        self._world.garments, self._subject = [garment], subject

    def view(self, vertices: Points) -> Observation:
        world = self._world
        cloud = world.photograph(replace(world.frames[-1], vertices=vertices))[0]
        state = RobotState(0.0, world.joints, hands_in(world.cell, world.joints))
        return ingest(cloud, world.cell, IngestSettings(), state)

    def example(self, vertices: Points) -> tuple[Picture, Example] | None:
        """None if the camera has lost much of the cloth."""
        subject, view = self._subject, self.view(vertices)
        truth = subject.true_places(vertices, view.viewpoint)
        if view.garment.sum() < _LEAST_SEEN * min(len(truth.points), len(view.points) / 2):
            return None
        picture = picture_of(view)
        labels = np.zeros((*picture.planes.shape[:2], LABELS), np.float32)
        cells = np.rint(truth.points[:, :2] / PITCH).astype(int) - picture.corner
        inside = ((cells >= 0) & (cells < labels.shape[:2])).all(axis=1)
        depths = subject.shape.depth(truth.places).clip(0, DEEPEST)
        grasps = subject.table.grasps(truth.places, depths)
        values = np.column_stack(
            [
                truth.confidence,
                truth.places,
                truth.points[:, 2],
                depths,
                truth.single,
                grasps,
                truth.mends,
            ]
        )
        labels[tuple(cells[inside].T)] = values[inside]
        if (labels[..., 0] * picture.planes[..., 0]).sum() < _LEAST_SEEN * len(cells):
            return None
        summary = (
            truth.disorder,
            _SYMMETRY_COUNTS.get(subject.garment.shape.category, 2),
        )
        parts = picture.planes, labels, subject.grid, np.array(summary)
        return picture, Example(*(part.astype(np.float16) for part in parts))
