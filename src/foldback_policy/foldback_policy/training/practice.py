"""Garments, poses and folds drawn at random, for the demonstrator to show its stages on."""

from collections.abc import Sequence

import numpy as np
import shapely

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.errors import FoldBackError
from foldback_core.settings import FoldChoice
from foldback_core.types import Array
from foldback_garments.categories import CATEGORIES, FOLDING_AREA
from foldback_garments.cuts import draw_outline
from foldback_garments.folds.creases import Strategy
from foldback_garments.folds.recipe import Recipe
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import Outline, turned
from foldback_garments.plain_outline import plain_outline
from foldback_garments.recognition.training.casual import casual_cut
from foldback_garments.routes.router import planned_strategies
from foldback_policy.network.fold_frame import Lying

_SHARES = {"napkin": 2, "towel": 4, "pants": 4, "tshirt": 4, "shirt": 3, "long-tshirt": 6}
_SHARES |= {"hoodie": 2, "sleeveless": 1, "skirt": 1, "other": 3}
_CASUAL_SHARE = 0.2  # of the tops and pants, which lie as people lay them
_GIVEN_SHARE = 0.15  # of the garments, whose outlines are given
_BORROWED_SHARE = 0.4  # of the category `other`, which have another category's outline
_UNUSUAL_SHARE = 0.2
_EDGE_NOISE = 0.001  # m
_LANDMARK_NOISE = 0.002  # m
_USUAL_POSE_SHARE = 0.65
_USUAL_TURN = np.radians(35)
_MOST_SHIFT = 0.115  # m
_AREA_SLACK = 0.03  # m
_POSE_DRAWS = 50
_FOLD_SHARES = {"quarters": 0.6, "thirds": 0.15, "fit": 0.12, "drawn": 0.13}
_FIT_SHARES = (0.3, 0.7)  # of the garment's sides
_FLAP_SHARES = (0.18, 0.5)
_ASKEW_SHARE = 0.25  # of the drawn creases


def _outline(given: Sequence[Outline], rng: np.random.Generator) -> Outline:
    if given and rng.random() < _GIVEN_SHARE:
        return given[int(rng.integers(len(given)))]
    category = str(
        rng.choice(list(_SHARES), p=np.divide([*_SHARES.values()], sum(_SHARES.values())))
    )
    if category == "other" and rng.random() < _BORROWED_SHARE:
        return plain_outline(category, _outline(given, rng).points)[0]
    shape = draw_outline(category, rng, unusual=rng.random() < _UNUSUAL_SHARE)
    if shape.family in ("top", "pants") and category != "hoodie" and rng.random() < _CASUAL_SHARE:
        cut = casual_cut(category, rng)
        scale = rng.uniform(*CATEGORIES[category].length or (0, 0)) / cut.size[1]
        landmarks = {name: point * scale for name, point in cut.landmarks.items()}
        return Outline(category, cut.points * scale, landmarks)
    return shape


def _as_seen(shape: Outline, rng: np.random.Generator) -> Outline:
    points = shape.points + rng.normal(0, _EDGE_NOISE, shape.points.shape)
    marks = {n: point + rng.normal(0, _LANDMARK_NOISE, 2) for n, point in shape.landmarks.items()}
    valid = shapely.Polygon(points).is_valid
    return Outline(shape.category, points if valid else shape.points, marks)


def _pose(shape: Outline, rng: np.random.Generator) -> tuple[Array, float] | None:
    usual = shape.family in ("top", "pants") and rng.random() < _USUAL_POSE_SHARE
    area = FOLDING_AREA.buffer(_AREA_SLACK)
    for turn, bearing, share in rng.uniform([-1, 0, 0], [1, 2 * np.pi, 1], (_POSE_DRAWS, 3)):
        yaw = turn * (_USUAL_TURN if usual else np.pi) + np.pi / 2 * (shape.family == "top")
        centre = TABLE_MIDDLE + turned(np.array([_MOST_SHIFT * share, 0]), bearing)
        if shapely.contains_xy(area, *(turned(shape.points, yaw) + centre).T).all():
            return centre, float(yaw)
    return None


def _drawn_recipe(rng: np.random.Generator) -> Recipe:
    """Two or three creases anywhere."""
    stages: list[object] = ["sleeves", "hood"]
    for side in rng.permutation(["left", "right", "bottom", "top"])[: rng.integers(2, 4)]:
        if rng.random() < _ASKEW_SHARE:
            stages.append({"bring": rng.integers(2, size=2).tolist(), "to": [*rng.random(2)]})
        else:
            stages.append({"flap": str(side), "at": rng.uniform(*_FLAP_SHARES)})
    return Recipe.parse({"stages": stages})


def _strategies(shape: Outline, rng: np.random.Generator) -> list[Strategy]:
    fold = str(rng.choice(list(_FOLD_SHARES), p=list(_FOLD_SHARES.values())))
    if fold == "drawn":
        return strategies_of(shape, _drawn_recipe(rng))
    asked = (
        {"fit": [*shape.size * rng.uniform(*_FIT_SHARES, 2)]} if fold == "fit" else {"fold": fold}
    )
    return planned_strategies(shape, FoldChoice.parse(asked))


def draw_task(given: Sequence[Outline], rng: np.random.Generator) -> tuple[Lying, list[Strategy]]:
    """A garment as recognition would give it, and the strategies of a fold that suits it."""
    while True:
        shape = _as_seen(_outline(given, rng), rng)
        if pose := _pose(shape, rng):
            garment = Lying.simplified(shape, *pose)
            try:
                return garment, _strategies(garment.shape, rng)
            except FoldBackError:
                continue
