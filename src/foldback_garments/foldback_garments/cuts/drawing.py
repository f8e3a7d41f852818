"""From a category to one garment's outline: its size, its pattern and its uneven edges."""

from collections.abc import Callable

import numpy as np

from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, Category, category_named
from foldback_garments.cuts.pants import pants
from foldback_garments.cuts.pattern import Cut, Pattern
from foldback_garments.cuts.plain import dress, skirt, sleeveless
from foldback_garments.cuts.tops import HOODIE, LONG_TSHIRT, SHIRT, TSHIRT
from foldback_garments.outline import Outline, box_centre
from foldback_garments.plain_outline import plain_outline

_SPACING = 0.017
"""About how far apart an outline's points are."""
_NEARLY_SQUARE = (0.95, 1.0)
_SKEW = 0.015
"""How much wider one end of a rectangle may be than its middle."""
_WAVE_NUMBERS = np.array([7, 10, 14, 35])
"""The spread of each wave that bends an outline, in radians a metre."""
_WAVE_HEIGHTS = np.array([0.005, 0.004, 0.003, 0.0015])
_UNEVENNESS = (0.3, 1.0)
"""The share of those heights that one garment has."""


def _rectangle(width: float, length: float, cut: Cut) -> Pattern:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, length / 2]
    corners[:, 0] *= 1 + cut.between(-_SKEW, _SKEW) * np.sign(corners[:, 1])
    return Pattern(corners, dict(zip(LANDMARKS["rectangle"], corners, strict=True)))


_PATTERNS: dict[str, Callable[[float, float, Cut], Pattern]] = {
    "napkin": _rectangle,
    "towel": _rectangle,
    "pants": pants,
    "tshirt": TSHIRT,
    "shirt": SHIRT,
    "long-tshirt": LONG_TSHIRT,
    "hoodie": HOODIE,
    "sleeveless": sleeveless,
    "skirt": skirt,
    "other": dress,
}


def draw_outline(
    category: str,
    rng: np.random.Generator,
    size: tuple[float, float] | None = None,
    unusual: bool = False,
) -> Outline:
    """A garment whose bounding box is `size`, or else drawn evenly from the category's ranges.

    Giving the size leaves every other draw as it was. `unusual` proportions lie beyond their
    usual ranges.
    """
    kind = category_named(category)
    drawn = _draw_size(kind, rng)
    box = np.array(drawn if size is None else size, float)
    # A pattern holds for the category's sizes. Any other garment is one of those, stretched.
    width, length = np.clip(box, *np.transpose([kind.width, kind.length or kind.width]))
    pattern = _PATTERNS[category](width, length, Cut(rng, unusual))
    names = () if kind.family == "other" else LANDMARKS[kind.family]
    marks = np.reshape([pattern.landmarks[name] for name in names], (-1, 2))
    bent = _uneven(np.concatenate([marks, _subdivided(pattern.corners)]), rng)
    edge = bent[len(names) :]
    fitted = (bent - box_centre(edge)) * box / np.ptp(edge, axis=0)
    if kind.family == "other":
        return _in_its_own_frame(category, fitted)
    return Outline(category, fitted[len(names) :], dict(zip(names, fitted, strict=False)))


def _in_its_own_frame(category: str, points: Array) -> Outline:
    """The frame follows the uneven edge, so the outline is fitted to its box again."""
    own, _, yaw = plain_outline(category, points)
    box = np.ptp(points, axis=0)
    scale = (box if abs(np.cos(yaw)) > abs(np.sin(yaw)) else box[::-1]) / own.size
    landmarks = {name: point * scale for name, point in own.landmarks.items()}
    return Outline(category, own.points * scale, landmarks)


def _draw_size(kind: Category, rng: np.random.Generator) -> tuple[float, float]:
    width = rng.uniform(*kind.width)
    if kind.length is None:
        return max(width * rng.uniform(*_NEARLY_SQUARE), kind.width[0]), width
    length = rng.uniform(*kind.length)
    return (length, width) if kind.family == "rectangle" and width > length else (width, length)


def _subdivided(corners: Array) -> Array:
    sides = np.roll(corners, -1, axis=0) - corners
    counts = np.maximum(1, np.rint(np.hypot(*sides.T) / _SPACING)).astype(int)
    side = np.repeat(np.arange(len(corners)), counts)
    shares = (np.arange(len(side)) - (np.cumsum(counts) - counts)[side]) / counts[side]
    return corners[side] + shares[:, None] * sides[side]


def _uneven(points: Array, rng: np.random.Generator) -> Array:
    """The whole plane is bent, and gently, so no edge comes to cross another."""
    count = len(_WAVE_NUMBERS)
    waves, phases = rng.normal(0, _WAVE_NUMBERS, (2, count)), rng.uniform(0, 2 * np.pi, count)
    heights = rng.uniform(-1, 1, (count, 2)) * _WAVE_HEIGHTS[:, None] * rng.uniform(*_UNEVENNESS)
    return points + np.sin(points @ waves + phases) @ heights
