"""Traced clouds of garments with their labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tqdm import trange

from foldback_core.types import Array
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import Outline
from foldback_garments.recognition.network import CHANNELS, STATES
from foldback_garments.recognition.top_view import top_view
from foldback_garments.recognition.training import layouts
from foldback_garments.recognition.training.clouds import garment_points

_MOST_LANDMARKS = max(map(len, LANDMARKS.values()))
_CATEGORY_SHARES = {
    "napkin": 0.10,
    "towel": 0.15,
    "pants": 0.26,
    "tshirt": 0.25,
    "shirt": 0.10,
    "long-tshirt": 0.14,
}
_LAYOUT_SHARES = {
    layouts.flat: 0.56,
    layouts.one_flap: 0.14,
    layouts.folded: 0.19,
    layouts.crumpled: 0.08,
    layouts.no_garment: 0.03,
}
_REAL_SHARE, _UNUSUAL_SHARE = 0.45, 0.15
_SCALE, _STRETCH, _SHEAR = (0.75, 1.2), 0.08, 0.03
_WARP, _WARP_WAVE_NUMBER = 0.008, 7
NO_LABEL = -100
"""What torch's cross entropy ignores."""


class Examples(NamedTuple):
    """Each field has a row for each example. The first three are those of `EdgeFeatures`."""

    edge: Array
    heights: Array
    summary: Array
    landmarks: Array
    """(M, 2) where they belong, padded to the longest family's."""
    channels: Array
    """(M,) the net's output for each, or NO_LABEL."""
    category: Array
    state: Array
    garment: Array


def make_examples(count: int, real: Sequence[Outline], seed: int) -> Examples:
    """Of drawn outlines, and of the `real` ones in those categories that have any."""
    by_category = {name: [each for each in real if each.category == name] for name in CATEGORIES}
    rows = []
    for index in trange(count, desc="examples", mininterval=2):
        rng = np.random.default_rng([seed, index])
        category = str(rng.choice(list(_CATEGORY_SHARES), p=list(_CATEGORY_SHARES.values())))
        rows.append(_example(_outline(category, by_category[category], rng), rng))
    columns = (np.array(column) for column in zip(*rows, strict=True))
    return Examples(*(c.astype(np.float32) if c.dtype == float else c for c in columns))


def _outline(category: str, real: Sequence[Outline], rng: np.random.Generator) -> Outline:
    if real and rng.random() < _REAL_SHARE:
        outline = real[int(rng.integers(len(real)))]
        matrix = np.eye(2) + rng.normal(0, [[_STRETCH, _SHEAR], [_SHEAR, _STRETCH]])
        matrix *= rng.uniform(*_SCALE)
    else:
        outline = draw_outline(category, rng, unusual=rng.random() < _UNUSUAL_SHARE)
        matrix = np.eye(2)
    count = len(outline.points)
    places = np.vstack([outline.points, *outline.landmarks.values()]) @ matrix
    warp = np.column_stack([layouts.waves(places, _WARP_WAVE_NUMBER, rng) for _ in range(2)])
    places += warp * _WARP * rng.random()
    landmarks = dict(zip(outline.landmarks, places[count:], strict=True))
    return Outline(category, places[:count], landmarks)


def _example(outline: Outline, rng: np.random.Generator) -> tuple[Array | float, ...]:
    lay = list(_LAYOUT_SHARES)[rng.choice(len(_LAYOUT_SHARES), p=list(_LAYOUT_SHARES.values()))]
    layout = lay(outline, rng)
    landmarks, channels = np.zeros((_MOST_LANDMARKS, 2)), np.full(_MOST_LANDMARKS, NO_LABEL)
    if layout.has_landmarks:
        count = len(outline.landmarks)
        landmarks[:count] = list(outline.landmarks.values())
        channels[:count] = CHANNELS[outline.family]
    view = (field.astype(np.float32) for field in top_view(garment_points(layout, rng)))
    category = NO_LABEL if lay is layouts.no_garment else list(CATEGORIES).index(outline.category)
    garment = lay not in (layouts.no_garment, layouts.crumpled)
    return *view, landmarks, channels, category, STATES.index(layout.state), float(garment)
