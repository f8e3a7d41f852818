"""Drawing the garments that the net learns from, out of cuts, outline files and photographs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldback_core.types import Array
from foldback_garments.categories import CATEGORIES
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import Outline, box_centre
from foldback_garments.recognition.training.casual import casual_cut
from foldback_garments.recognition.training.layouts import waves
from foldback_garments.recognition.training.photographs import Photographed

_CATEGORY_SHARES = {
    "napkin": 0.07,
    "towel": 0.12,
    "pants": 0.24,
    "tshirt": 0.2,
    "shirt": 0.08,
    "long-tshirt": 0.19,
    "hoodie": 0.1,
}
_RECOGNISED_AS = {"hoodie": "long-tshirt"}
_PHOTOGRAPHED_SHARE = 0.2
"""Of all garments. Each of the next four is a share of what those before it leave."""
_CASUAL_SHARES = {"pants": 0.4, "tshirt": 0.3, "shirt": 0.4, "long-tshirt": 0.7}
_REAL_SHARE = 0.65
_ODD_SIZE_SHARE = 0.3
_UNUSUAL_SHARE = 0.15
_ODD_SIDES = ((0.08, 0.15), (0.7, 1.2))
"""The least and the greatest rectangle, in metres. One that is refused must be known for flat."""
_LONGER_SIDES = {"top": (0.5, 0.88), "trousers": (0.6, 1.08), "shorts": (0.36, 0.68)}
"""In metres, of a garment that has no scale of its own."""
_TROUSERS_ASPECT = 1.4
"""Length over width."""
_SLEEVE_ROOM = 1.25
"""By how much a top may be wider than its longer side's range."""
_SCALE = (0.75, 1.2)
_STRETCH = 0.08
_SHEAR = 0.03
_TAPER = 0.12
"""The standard deviation of a garment's widening from one end to the other, as a share."""
_WARP = 0.008
"""In metres, as is the next."""
_CASUAL_WARP = 0.014
_WARP_WAVE_NUMBER = 7
_RIPPLE = 0.004
"""In metres."""
_RIPPLE_WAVE_NUMBER = 30


class Specimen(NamedTuple):
    outline: Outline
    categories: tuple[str, ...]
    """Any of these is a right answer."""
    exact: bool = True
    """Whether the landmarks are. A photographed garment's are rough."""


@dataclass(frozen=True)
class Wardrobe:
    """The real garments. Either kind may be missing."""

    outlines: Sequence[Outline] = ()
    photographs: Sequence[Photographed] = ()

    def draw(self, rng: np.random.Generator) -> Specimen:
        category = str(rng.choice(list(_CATEGORY_SHARES), p=list(_CATEGORY_SHARES.values())))
        if self.photographs and rng.random() < _PHOTOGRAPHED_SHARE:
            categories, outline = self.photographs[int(rng.integers(len(self.photographs)))]
            outline = _stretched(_at_some_size(outline, rng), rng)
            return Specimen(_warped(outline, _WARP, rng), categories, exact=False)
        if rng.random() < _CASUAL_SHARES.get(category, 0):
            return Specimen(casual_outline(category, rng), (category,))
        real = [each for each in self.outlines if each.category == category]
        if real and rng.random() < _REAL_SHARE:
            outline = _stretched(real[rng.integers(len(real))], rng)
            outline = _moved(outline, _places(outline) * rng.uniform(*_SCALE))
        elif CATEGORIES[category].family == "rectangle" and rng.random() < _ODD_SIZE_SHARE:
            width, length = np.sort(np.exp(rng.uniform(*np.log(_ODD_SIDES))))
            return Specimen(draw_outline(category, rng, (width, length)), ("napkin", "towel"))
        else:
            outline = draw_outline(category, rng, unusual=rng.random() < _UNUSUAL_SHARE)
        return Specimen(_warped(outline, _WARP, rng), (_RECOGNISED_AS.get(category, category),))


def casual_outline(category: str, rng: np.random.Generator) -> Outline:
    """In metres, and as unevenly as a photograph shows it."""
    outline = _at_some_size(casual_cut(category, rng), rng)
    places = _places(outline)
    places[:, 0] *= 1 + rng.normal(0, _TAPER) * places[:, 1] / outline.size[1]
    places += _RIPPLE * rng.random() * _field(places, _RIPPLE_WAVE_NUMBER, rng)
    return _warped(_moved(outline, places), _CASUAL_WARP, rng)


def _places(outline: Outline) -> Array:
    return np.vstack([outline.points, *outline.landmarks.values()])


def _moved(outline: Outline, places: Array) -> Outline:
    count = len(outline.points)
    landmarks = dict(zip(outline.landmarks, places[count:], strict=True))
    return Outline(outline.category, places[:count], landmarks)


def _at_some_size(outline: Outline, rng: np.random.Generator) -> Outline:
    width, length = outline.size
    if outline.family == "top":
        kind, width = "top", width / _SLEEVE_ROOM
    else:
        kind = "trousers" if length > _TROUSERS_ASPECT * width else "shorts"
    scale = rng.uniform(*_LONGER_SIDES[kind]) / max(width, length)
    return _moved(outline, (_places(outline) - box_centre(outline.points)) * scale)


def _stretched(outline: Outline, rng: np.random.Generator) -> Outline:
    matrix = np.eye(2) + rng.normal(0, [[_STRETCH, _SHEAR], [_SHEAR, _STRETCH]])
    return _moved(outline, _places(outline) @ matrix)


def _field(places: Array, wave_number: float, rng: np.random.Generator) -> Array:
    return np.column_stack([waves(places, wave_number, rng) for _ in range(2)])


def _warped(outline: Outline, most: float, rng: np.random.Generator) -> Outline:
    places = _places(outline)
    return _moved(outline, places + most * rng.random() * _field(places, _WARP_WAVE_NUMBER, rng))
