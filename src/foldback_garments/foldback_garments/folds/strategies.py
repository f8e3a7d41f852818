"""Laying a recipe on an outline: the creases of every way in which it may be folded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, category_named
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.parts import choices_for
from foldback_garments.folds.recipe import CreaseRule, PointValue, Recipe, StageRule, Way
from foldback_garments.outline import Outline, anticlockwise, turned

_OUTWARD = {"left": (-1.0, 0.0), "right": (1.0, 0.0), "bottom": (0.0, -1.0), "top": (0.0, 1.0)}
_LEAST_FLAP = 0.02  # m of cloth on each side of a crease
_LEAST_SPAN = 0.01  # m between two points that give a crease its direction
_NEARLY_SQUARE = 0.88  # width over length, from which a rectangle's sides cannot be told apart
_LIKE_ENDS = 0.012  # m from a shape's centroid to the middle of its box, if its ends are alike
_PITCH = 0.01  # m between the points that stand for the cloth's edge


def _suits(way: Way, category: str) -> bool:
    return not way.for_ or not {category, category_named(category).family}.isdisjoint(way.for_)


def require_suited(recipe: Recipe, category: str) -> None:
    """Raise `BAD_INPUT` unless the recipe has a way for this category, told by its landmarks."""
    if not (ways := [way for way in recipe.ways if _suits(way, category)]):
        raise bad_input(f"the recipe {recipe.name} has no way to fold the category {category}")
    known = LANDMARKS[category_named(category).family]
    rules = (rule for way in ways for stage in way.stages for rule in stage.creases)
    if missing := [name for rule in rules for name in rule.landmarks if name not in known]:
        raise bad_input(
            f"the recipe {recipe.name} names the landmark {missing[0]}, which the category "
            f"{category} lacks; it has {', '.join(known)}"
        )


class _Layout:
    """Follows the cloth's edge through a way's stages, to place each crease in turn."""

    def __init__(self, outline: Outline) -> None:
        self._landmarks = outline.landmarks
        self._box: tuple[Array, Array] | None = None
        self._edge = shapely.get_coordinates(shapely.LinearRing(outline.points).segmentize(_PITCH))

    def _shares(self, shares: Array) -> Array:
        """Of the box around the cloth as it lies at the first crease that is told by shares."""
        if self._box is None:
            self._box = self._edge.min(axis=0), np.ptp(self._edge, axis=0)
        return self._box[0] + shares * self._box[1]

    def _point(self, point: PointValue) -> Array:
        if isinstance(point[0], str):
            return np.mean([self._landmarks[str(name)] for name in point], axis=0)
        return self._shares(np.array(point))

    def _crease(self, rule: CreaseRule) -> Crease:
        if rule.bring and rule.to:
            start = self._point(rule.bring)
            way, length = _direction(start, self._point(rule.to))
            return Crease(start + (rule.part * length - rule.short) / 2 * way, -way)
        assert rule.flap and rule.at is not None
        outward = np.array(_OUTWARD[rule.flap])
        if isinstance(rule.at, float):
            point = self._shares(0.5 + (0.5 - rule.at) * outward)
        else:
            point = self._point(rule.at)
        if rule.toward:
            across = turned(_direction(point, self._point(rule.toward))[0], np.pi / 2)
            outward = np.copysign(1, across @ outward) * across
        return Crease(point, outward)

    def stage(self, rule: StageRule) -> Stage:
        creases = tuple(map(self._crease, rule.creases))
        for beyond in (crease.beyond(self._edge) for crease in creases):
            if min(beyond.max(), -beyond.min()) < _LEAST_FLAP:
                raise ValueError("its crease misses the cloth")
        if len(creases) == 2 and np.all([c.beyond(self._edge) > 0 for c in creases], 0).any():
            raise ValueError("its two flaps overlap; give each a stage of its own")
        return Stage(creases)

    def fold(self, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
        for stage in stages:
            self._edge = stage.fold(self._edge)
        return stages


def _direction(start: Array, end: Array) -> tuple[Array, float]:
    if (length := float(np.linalg.norm(end - start))) < _LEAST_SPAN:
        raise ValueError("its two points are in one place")
    return (end - start) / length, length


def _laid(recipe: Recipe, way: Way, outline: Outline) -> Iterator[tuple[str, list[Stage]]]:
    """For each choice of how the sleeves go in, its name and its stages."""
    choices = (choices_for(rule.part, outline) if rule.part else [("", ())] for rule in way.stages)
    for chosen in product(*choices):
        layout, stages = _Layout(outline), list[Stage]()
        for number, (rule, (_, own)) in enumerate(zip(way.stages, chosen, strict=True), 1):
            try:
                stages += layout.fold(own if rule.part else (layout.stage(rule),))
            except ValueError as error:
                raise bad_input(
                    f"stage {number} of the recipe {recipe.name} cannot fold this "
                    f"{outline.category}: {error}"
                ) from None
        yield "".join(name for name, _ in chosen) + (way.name or recipe.name), stages


@dataclass(frozen=True)
class _Symmetry:
    """Another way of naming a garment's sides that is as good: a mirror, and then a turn."""

    mirrored: bool
    quarter_turns: int

    def of(self, outline: Outline) -> Outline:
        outline = outline.mirrored() if self.mirrored else outline
        if not self.quarter_turns:
            return outline
        angle = self.quarter_turns * np.pi / 2
        corners = anticlockwise(turned(np.array([*outline.landmarks.values()]), angle))
        landmarks = dict(zip(outline.landmarks, corners, strict=True))
        return Outline(outline.category, turned(outline.points, angle), landmarks)

    def back(self, points: Array) -> Array:
        return turned(points, -self.quarter_turns * np.pi / 2) * (-1 if self.mirrored else 1, 1)

    def stage(self, stage: Stage) -> Stage:
        creases = (Crease(self.back(c.point), self.back(c.outward)) for c in stage.creases)
        return Stage(tuple(creases), stage.sleeves)

    def name(self, name: str) -> str:
        sides, outward = list(_OUTWARD), np.array(list(_OUTWARD.values()))
        others = (sides[index] for index in (self.back(outward) @ outward.T).argmax(axis=1))
        words = dict(zip(sides, others, strict=True))
        return "-".join(words.get(word, word) for word in name.split("-"))


def _symmetries(outline: Outline) -> list[_Symmetry]:
    turns: tuple[int, ...] = (0,)
    if outline.family in ("rectangle", "other"):
        offset = shapely.get_coordinates(shapely.Polygon(outline.points).centroid)[0]
        if outline.family == "rectangle" or np.linalg.norm(offset) < _LIKE_ENDS:
            square = outline.size.min() > _NEARLY_SQUARE * outline.size.max()
            turns = (0, 2, 1, 3) if square else (0, 2)
    return [_Symmetry(mirrored, turn) for turn in turns for mirrored in (False, True)]


def strategies_of(outline: Outline, recipe: Recipe) -> list[Strategy]:
    """Every way of folding this garment by the recipe, or `BAD_INPUT` if it does not suit.

    The name of a shipped one lists the flaps in the order that they turn.
    """
    require_suited(recipe, outline.category)
    found: dict[bytes, Strategy] = {}
    for symmetry in _symmetries(outline):
        own = symmetry.of(outline)
        for way in recipe.ways:
            if _suits(way, outline.category) and own.size[1] > way.longer_than:
                for name, stages in _laid(recipe, way, own):
                    turned_back = tuple(map(symmetry.stage, stages))
                    strategy = Strategy(symmetry.name(name), outline.points, turned_back)
                    found.setdefault(_identity(strategy), strategy)
    if not found:
        raise bad_input(f"the recipe {recipe.name} is only for longer garments than this")
    return list(found.values())


def _identity(strategy: Strategy) -> bytes:
    """The same for strategies whose creases are the same to a millimetre."""
    lines = (
        sorted((*(100 * c.outward), 1000 * c.point @ c.outward) for c in stage.creases)
        for stage in strategy.stages
    )
    return b"|".join(np.rint(each).astype(int).tobytes() for each in lines)
