"""Outline files: JSON with a garment's `category`, `outline` and `landmarks`, in metres.

    {
      "category": "towel",
      "outline": [[-0.2, -0.3], [0.2, -0.3], [0.2, 0.3], [-0.2, 0.3]],
      "landmarks": {"corner_0": [-0.2, -0.3], "corner_1": [0.2, -0.3], ...}
    }

Each family of categories has its own landmarks and flat coordinates:

- Tops have `hem`, `armpit`, `cuff_low`, `cuff_high`, `shoulder` and `neck`, each with `_left` and
  `_right`. The neck is toward +y, and `_right` toward +x.
- Pants have `waist`, `cuff_outer` and `cuff_inner` likewise, and `crotch`. The legs point along +y.
- Towels and napkins have `corner_0` to `corner_3`, anticlockwise from (-x, -y). The long side is
  along y.
- `sleeveless`, `skirt` and `other` have none in the file. Their corners are found, and named as a
  towel's are. The axis of symmetry is along y, and the narrower end toward +y.

Reading brings a garment into those coordinates. So a file may be off centre, turned or clockwise,
repeat points, swap left and right, or number its corners in any order. Other keys are ignored. An
outline of more than 500 points is simplified, and the limit is 50,000.

A file is refused if its outline crosses itself, is not in metres, is under 0.1 m a side, or fits
the folding area at no turn. So is one whose landmarks are missing, lie more than 4 cm off the
cloth, or are not arranged as a garment's are.
"""

import json
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited, write_atomically
from foldback_core.setting_errors import explain
from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, Family, category_named
from foldback_garments.outline import Outline, anticlockwise, box_centre, turned, yaw_of
from foldback_garments.outline_checks import check_arrangement, check_shape
from foldback_garments.plain_outline import plain_outline

_MOST_BYTES = 8_000_000
_MOST_POINTS = 50_000
_KEPT_POINTS = 500
"""An outline of more points is simplified, by the least tolerance that leaves this many."""
_TOLERANCES = 0.0005 * 2.0 ** np.arange(6)
_UPRIGHT = np.radians(5)
"""A garment that lies this near to one of the file's axes keeps that axis."""
_OVERLAP = 0.05
"""How far a left landmark may lie to the right of its twin, as where two legs overlap."""
_DECIMALS = 5

_Point = tuple[FiniteFloat, FiniteFloat]


class _Contents(BaseModel):
    category: str
    outline: list[_Point] = Field(min_length=3, max_length=_MOST_POINTS, fail_fast=True)
    landmarks: dict[str, _Point] = {}


def read_outline(path: Path) -> Outline:
    """The garment in flat coordinates, however it lies in the file.

    Raises a FoldBackError whose one line names the file and what is wrong with it.
    """
    data = read_limited(Path(path), _MOST_BYTES, "outline file")
    try:
        return _outline(_parsed(data))
    except FoldBackError as error:
        raise FoldBackError(error.code, f"cannot use the outline file {path}: {error}") from None


def write_outline(path: Path, outline: Outline) -> None:
    """Replace `path` with the outline, unless it would not read back."""
    contents = {
        "category": outline.category,
        "outline": _listed(outline.points),
        "landmarks": {name: _listed(point) for name, point in outline.landmarks.items()},
    }
    data = f"{json.dumps(contents)}\n".encode()
    try:
        _outline(_parsed(data))
    except FoldBackError as error:
        raise FoldBackError(error.code, f"cannot write the outline file {path}: {error}") from None
    write_atomically(Path(path), data)


def _listed(points: Array) -> list[Any]:
    return np.asarray(points, float).round(_DECIMALS).tolist()


def _parsed(data: bytes) -> _Contents:
    try:
        contents = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise bad_input(f"it is not JSON ({error})") from None
    if not isinstance(contents, dict):
        raise bad_input("it must hold an object with the keys category, outline and landmarks")
    try:
        return _Contents.model_validate(contents)
    except ValidationError as error:
        first = error.errors()[0]
        key, *inside = first["loc"]
        if first["type"] == "missing" and not inside:
            raise bad_input(f"it lacks the key {key}") from None
        if not inside:
            raise bad_input(explain(error)) from None
        given = reprlib.repr(contents[key][inside[0]])
        raise bad_input(
            f"{key}[{inside[0]!r:.40}] must be x, y in finite metres, not {given}"
        ) from None


def _outline(contents: _Contents) -> Outline:
    family = category_named(contents.category).family
    points = np.array(contents.outline)
    if family == "other":
        check_shape(points, {})
        return plain_outline(contents.category, _ring(points))[0]
    if "landmarks" not in contents.model_fields_set:
        raise bad_input("it lacks the key landmarks; the category other needs none")
    if missing := [name for name in LANDMARKS[family] if name not in contents.landmarks]:
        plural = "s" * (len(missing) > 1)
        raise bad_input(f"it lacks the landmark{plural} {', '.join(missing)}")
    landmarks = {name: np.array(contents.landmarks[name]) for name in LANDMARKS[family]}
    check_shape(points, landmarks)
    turn = -_snapped(yaw_of(family, landmarks))
    points = turned(_ring(points), turn)
    centre = box_centre(points)
    landmarks = {name: turned(point, turn) - centre for name, point in landmarks.items()}
    outline = Outline(contents.category, points - centre, _renamed(family, landmarks))
    check_arrangement(outline)
    return outline


def _snapped(yaw: float) -> float:
    axis = round(yaw / (np.pi / 2)) * np.pi / 2
    return axis if abs(yaw - axis) < _UPRIGHT else yaw


def _ring(points: Array) -> Array:
    """Anticlockwise, with no point repeated, and no more points than a mesh can use."""
    whole = polygon = shapely.remove_repeated_points(shapely.Polygon(points))
    for tolerance in _TOLERANCES:
        if shapely.get_num_coordinates(polygon) <= _KEPT_POINTS:
            return shapely.get_coordinates(shapely.geometry.polygon.orient(polygon))[:-1]
        simpler = whole.simplify(tolerance, preserve_topology=False)
        if isinstance(simpler, shapely.Polygon) and not simpler.is_empty:
            polygon = shapely.Polygon(simpler.exterior)
    raise bad_input("the outline is too jagged to be a garment's edge; smooth it")


def _renamed(family: Family, landmarks: dict[str, Array]) -> dict[str, Array]:
    """With `_right` toward +x, or a rectangle's corners in order."""
    if family == "rectangle":
        corners = anticlockwise(np.array(list(landmarks.values())))
        return dict(zip(landmarks, corners, strict=True))
    pairs = [(name, name.replace("_left", "_right")) for name in landmarks if "_left" in name]
    spans = [landmarks[right][0] - landmarks[left][0] for left, right in pairs]
    renamed = dict(landmarks)
    for (left, right), span in zip(pairs, spans, strict=True):
        if (span if abs(span) > _OVERLAP else sum(spans)) < 0:
            renamed[left], renamed[right] = landmarks[right], landmarks[left]
    return renamed
