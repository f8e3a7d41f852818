"""Garments in the simulated cell, as ingest sees them, with labels from the cell's truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from foldback_camera.ingest import IngestCamera
from foldback_core.errors import FoldBackError
from foldback_core.settings import IngestSettings
from foldback_core.types import GARMENTS, Array, Observation
from foldback_executor.executor import ArmExecutor
from foldback_garments.outline import largest_part, turned
from foldback_garments.recognition.alignment import alignment, ring_of
from foldback_garments.recognition.network import State
from foldback_garments.recognition.recogniser import cleaned, over_table
from foldback_garments.recognition.top_view import top_view
from foldback_garments.recognition.training.examples import Examples, example
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.physics.cloth import Cloth, top_down_mask
from foldback_sim.scene import Scene
from foldback_tools.training.landmarks.cloth_states import folding, tossing, true_state

_HISTORY_SHARES = {"flat": 0.56, "wrinkled": 0.2, "crumpled": 0.07, "folding": 0.07, "tossing": 0.1}
_CAMERAS = ("wide", "overhead")
_LOOKS = 2
"""By each camera. A frame with fresh noise costs far less than a scene."""
_UNUSUAL_SHARE = 0.2
_SMALL_SHARE = 0.25
"""Of the flat towels, which are then too small to fold, and must yet be known for flat."""
_SMALL_SIDES = ((0.1, 0.28), (0.26, 0.6))
"""The least and the greatest of those, in metres."""
_PHOTO_SHARE = 0.5
_EXPOSURE_SECONDS = 0.2
"""Long enough for the camera to take a new frame."""
_LEAST_IOU = 0.75
"""Between the seen outline and the true one. A view with less does not show what its label says."""


@dataclass(frozen=True, eq=False)
class CellView:
    observation: Observation
    camera: str
    category: str
    state: State
    footprint: shapely.Polygon
    landmarks: Array
    """(L, 2) where they belong, or (0, 2) once the garment has been moved."""


def cell_views(seed: int, photos: Path | None = None) -> Iterator[CellView]:
    """One garment from the front and from overhead, in each state that the seed puts it in."""
    rng = np.random.default_rng(seed)
    history = str(rng.choice(list(_HISTORY_SHARES), p=list(_HISTORY_SHARES.values())))
    category = str(rng.choice(GARMENTS))
    values: dict[str, Any] = {"garment": category, "seed": seed, "faults": False}
    values["cut"] = "unusual" if rng.random() < _UNUSUAL_SHARE else "usual"
    if rng.random() < _PHOTO_SHARE and photos:
        values["photos"] = str(photos)
    if (category, history) == ("towel", "flat") and rng.random() < _SMALL_SHARE:
        values["size"] = tuple(rng.uniform(*_SMALL_SIDES))
    start = history if history in ("wrinkled", "crumpled") else "flat"
    garment = draw_garment(Scene(**values | {"start": start}))
    cloth, worlds = Cloth(garment), [World(Scene(**values | {"camera": name})) for name in _CAMERAS]
    shapes: Iterable[Array] = [cloth.vertices]
    if history in ("folding", "tossing"):
        shapes = folding(garment, cloth) if history == "folding" else tossing(garment, cloth, rng)
    landmarks = garment.on_table(garment.landmarks)[
        : None if history in ("flat", "wrinkled") else 0
    ]
    for vertices in shapes:
        if state := true_state(garment, cloth, in_stages=history == "folding"):
            footprint = largest_part(top_down_mask(vertices, cloth.triangles))
            for world in worlds * _LOOKS:
                seen = _look(world, vertices)
                yield CellView(seen, world.scene.camera, category, state, footprint, landmarks)


def cell_examples(seed: int, photos: Path | None) -> Iterator[Examples]:
    """A row for each of the seed's views in which ingest found the garment."""
    for view in cell_views(seed, photos):
        seen = view.observation
        try:
            points = cleaned(
                *(over_table(p, seen.table) for p in (seen.garment_points, seen.viewpoint))
            )
        except FoldBackError:
            continue
        edge = top_view(points).edge
        shape = shapely.Polygon(edge).buffer(0)
        if (shape & view.footprint).area > _LEAST_IOU * (shape | view.footprint).area:
            # The calibration's error moves all that is seen, which is no fault of the net's.
            turn, shift = alignment(ring_of(view.footprint), edge)
            yield example(points, [view.category], view.state, turned(view.landmarks, turn) + shift)


def _look(world: World, vertices: Array) -> Observation:
    world.cloth.vertices = vertices.copy()
    world.advance(_EXPOSURE_SECONDS)
    state = ArmExecutor(LocalArms(world), world.cell).state()
    return IngestCamera(world, world.cell).observe(IngestSettings(), state)
