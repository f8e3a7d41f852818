"""The cell file's places for laundry, and which cloth in a view lies at each."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from foldback_core.cell import TABLE_MIDDLE, Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.settings import Box, IngestSettings
from foldback_core.types import Array, Observation, Place, Points

RADII: dict[Place, float] = {"pile": 0.40, "stack": 0.20, "rejects": 0.30}
"""A piece of cloth whose middle is this near a place lies there, m."""
_LEAST_APART = 0.45  # m between two places
_FOLDING_ROOM = 0.35  # m around that, in which no cloth may count as lying at a place
_ROOM = 0.10  # m from a place to the table's edge and to the workspace's
_IN_VIEW = 0.10  # m from a place to the nearest point that the camera sees
_PILE_REACH = 0.33  # m; cloth that is farther from the pile's place is not picked as the pile
_WIDEST_PILE = 0.15  # m² of a pile that may lie beyond its radius
_POINTS = 8192
_CELL = 0.025  # m; areas are counted in squares of this side
_LEAST_AREA = 0.012  # m² of the smallest garment, crumpled
_TOP_QUANTILE = 0.97


def place_of(cell: Cell, name: Place) -> Array:
    """(2,) raising `BAD_INPUT` if the cell file lacks it."""
    if (place := getattr(cell.laundry, name)) is None:
        raise bad_input(f"the cell file has no place `laundry.{name}`; give its x and y there")
    return np.array(place)


def require_places(cell: Cell) -> None:
    """Raise `BAD_INPUT` unless all three are given, on the table, in the workspace and apart."""
    places, box = {name: place_of(cell, name) for name in RADII}, cell.limits.workspace
    for name, place in places.items():
        outside = np.maximum(box.low[:2] - place, place - box.high[:2]).max()
        if max(outside, cell.beyond_edges(place)) > -_ROOM:
            raise bad_input(
                f"laundry.{name} is {place.tolist()}, and must be at least {_ROOM:g} m inside "
                "the table's edges and limits.workspace; move it, or widen those"
            )
        if np.linalg.norm(place - TABLE_MIDDLE) < RADII[name] + _FOLDING_ROOM:
            raise bad_input(
                f"laundry.{name} is {place.tolist()}, where garments are folded; it must be "
                f"{RADII[name] + _FOLDING_ROOM:g} m from {TABLE_MIDDLE.tolist()}"
            )
    for one, other in combinations(places, 2):
        if (apart := np.linalg.norm(places[one] - places[other])) < _LEAST_APART:
            raise bad_input(
                f"laundry.{one} and laundry.{other} are {apart:.2f} m apart, and must be at "
                f"least {_LEAST_APART:g} m; move one"
            )


def wide_view(cell: Cell) -> IngestSettings:
    """Settings whose crop takes in the places, which lie beside the area that a fold sees."""
    crop = IngestSettings().crop
    low, high = np.array(crop.low), np.array(crop.high)
    for name, radius in RADII.items():
        low[:2] = np.minimum(low[:2], place_of(cell, name) - radius)
        high[:2] = np.maximum(high[:2], place_of(cell, name) + radius)
    high[2] = max(high[2], max(cell.floor_z) + 2 * cell.laundry.highest_pile)
    return IngestSettings(crop=Box(low=tuple(low), high=tuple(high)), points=_POINTS)


def pieces_in(view: Observation) -> Array:
    """(N,) each point's piece of cloth, or 0. A view that parts none has its garment as the one."""
    return view.garment.astype(np.uint8) if view.pieces is None else view.pieces


def area_of(points: Points) -> float:
    """Roughly how much of the table they cover, m²."""
    return len(np.unique(points[:, :2] // _CELL, axis=0)) * _CELL**2


@dataclass(frozen=True, eq=False)
class Layout:
    """The cloth in one view, as masks of its points."""

    view: Observation
    cell: Cell
    loose: list[Array]
    """The garments that lie at no place, the largest first."""
    at: dict[Place, Array]

    @classmethod
    def of(cls, view: Observation, cell: Cell) -> "Layout":
        pieces = pieces_in(view)
        places, radii = np.array([place_of(cell, name) for name in RADII]), [*RADII.values()]
        loose, placed = [], np.zeros(len(pieces), bool)
        for piece in (pieces == number for number in np.unique(pieces[pieces > 0])):
            middle = view.points[piece, :2].mean(axis=0)
            if (np.linalg.norm(places - middle, axis=1) < radii).any():
                placed |= piece
            elif area_of(view.points[piece]) > _LEAST_AREA:
                loose.append(piece)
        loose.sort(key=lambda piece: -piece.sum())
        # The pile and the rejects may touch, and so be one piece.
        nearest = np.linalg.norm(view.points[:, None, :2] - places, axis=2).argmin(axis=1)
        return cls(view, cell, loose, {n: placed & (nearest == i) for i, n in enumerate(RADII)})

    @property
    def has_pile(self) -> bool:
        near = self.at["pile"] & (self.distances("pile") < _PILE_REACH)
        return area_of(self.view.points[near]) > _LEAST_AREA

    def height(self, name: Place) -> float:
        """Of the cloth at a place, over the table."""
        points = self.view.points[self.at[name]]
        heights = points[:, 2] - points[:, :2] @ self.view.table[:2] - self.view.table[2]
        return float(np.quantile(heights, _TOP_QUANTILE)) if len(points) else 0.0

    def require_seen(self) -> None:
        """Raise `VIEW_BLOCKED` if the pile or the stack could only seem to be gone."""
        names: tuple[Place, ...] = "pile", "stack"
        for name in names:
            x, y = place = place_of(self.cell, name)
            if np.linalg.norm(self.view.dense[:, :2] - place, axis=1).min(initial=1) > _IN_VIEW:
                raise FoldBackError(
                    ErrorCode.VIEW_BLOCKED,
                    f"the camera does not see laundry.{name}, at ({x:.2f}, {y:.2f}) m; "
                    "clear its view, or move that place",
                )

    def require_no_thing_at_pile(self) -> None:
        """Raise `FOREIGN_OBJECT` if a thing lies there that is large enough to be a garment."""
        things = self.view.obstacles
        gaps = np.linalg.norm(things[:, :2] - place_of(self.cell, "pile"), axis=1)
        if area_of(things[gaps < _PILE_REACH]) > _LEAST_AREA:
            raise FoldBackError(
                ErrorCode.FOREIGN_OBJECT,
                "what lies at laundry.pile does not look like cloth; take it away, or shake it out",
            )

    def require_small_pile(self) -> None:
        spilled = area_of(
            self.view.points[self.at["pile"] & (self.distances("pile") > RADII["pile"])]
        )
        if (height := self.height("pile")) > (most := self.cell.laundry.highest_pile):
            cause = f"stands {height:.2f} m high, and laundry.highest_pile is {most:g} m"
        elif spilled > _WIDEST_PILE:
            cause = f"covers {spilled:.2f} m² that is over {RADII['pile']:g} m from its place"
        else:
            return
        raise FoldBackError(ErrorCode.PILE_TOO_LARGE, f"the pile {cause}; take some off")

    def require_room_on_stack(self) -> None:
        if (height := self.height("stack")) > (most := self.cell.laundry.highest_stack):
            raise FoldBackError(
                ErrorCode.STACK_FULL,
                f"the stack is full: it stands {height:.2f} m high, and laundry.highest_stack is "
                f"{most:g} m; take it away",
            )

    def distances(self, name: Place) -> Array:
        """Of each of the view's points from a place, along the table."""
        return np.linalg.norm(self.view.points[:, :2] - place_of(self.cell, name), axis=1)
