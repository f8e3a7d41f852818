"""Remembering where cloth lies.

A stack or a dropped fold can look like a box, and so can a pile that a fold's crop cuts off.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import Cell
from foldback_core.laundry.places import RADII, Layout, pieces_in, place_of
from foldback_core.roles import Camera
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Observation, Place, Points, RobotState

_SAME_SURFACE = 0.015  # m between the points of two views


def _on(surface: Points, points: Points) -> Array:
    return np.isfinite(KDTree(surface).query(points, distance_upper_bound=_SAME_SURFACE)[0])


class RememberingCamera:
    """A `Camera` that takes those surfaces for cloth. What comes to lie on them is still seen."""

    def __init__(self, camera: Camera, cell: Cell) -> None:
        self._camera, self._cell = camera, cell
        self._surfaces: dict[Place, Points] = {}
        self._due: Place | None = None
        self.pile_colors: tuple[int, ...] = ()
        """Before the last take. A second garment that came along is no thing on the first."""

    def laid_at(self, place: Place) -> None:
        """The next view shows cloth there, since the executor let no thing be near that motion."""
        self._due = place

    def saw_pile(self, layout: Layout) -> None:
        """Whatever that view took for a thing stays one."""
        pile = layout.view.points[layout.at["pile"]]
        self._surfaces["pile"] = pile[~_on(layout.view.obstacles, pile)]

    def saw_fold(self, view: Observation) -> None:
        """It was judged neat in that view, so nothing lay on it."""
        self._surfaces["table"] = view.garment_points

    def forget_moved(self) -> None:
        """The pile and the fold, since cloth that is taken away may uncover a thing."""
        self._surfaces.pop("pile", None)
        self._surfaces.pop("table", None)

    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        colors = tuple(sorted({*settings.garment_colors, *self.pile_colors}))
        settings = settings.model_copy(update={"garment_colors": colors})
        view = self._camera.observe(settings, state, image)
        if place := self._due:
            self._surfaces[place], self._due = self._surface_at(place, view), None
        for surface in self._surfaces.values():
            if (mistaken := _on(surface, view.obstacles)).any():
                pieces = pieces_in(view)
                cloth = (pieces == 0) & _on(view.obstacles[mistaken], view.points)
                pieces = np.where(cloth, pieces.max() + 1, pieces)
                view = replace(view, pieces=pieces, obstacles=view.obstacles[~mistaken])
        return view

    def _surface_at(self, place: Place, view: Observation) -> Points:
        gaps = np.linalg.norm(view.obstacles[:, :2] - place_of(self._cell, place), axis=1)
        cloth = view.points[Layout.of(view, self._cell).at[place]]
        return np.vstack([cloth, view.obstacles[gaps < RADII[place]]])
