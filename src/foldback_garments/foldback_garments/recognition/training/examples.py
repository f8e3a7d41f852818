"""Traced clouds of garments with their labels, and those that are made by geometry alone."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from foldback_core.types import GARMENTS, Array, Points
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.recognition.network import CHANNELS, STATES, State
from foldback_garments.recognition.top_view import top_view
from foldback_garments.recognition.training import layouts
from foldback_garments.recognition.training.clouds import garment_points
from foldback_garments.recognition.training.garments import Wardrobe

_MOST_LANDMARKS = max(map(len, LANDMARKS.values()))
_LAYOUT_SHARES = {
    layouts.flat: 0.62,
    layouts.one_flap: 0.13,
    layouts.folded: 0.16,
    layouts.crumpled: 0.06,
    layouts.no_garment: 0.03,
}
NO_LABEL = -100
"""In place of a channel, where there is no landmark."""


class Examples(NamedTuple):
    """Each field has a row for each example. The first three are those of `EdgeFeatures`."""

    edge: Array
    heights: Array
    summary: Array
    landmarks: Array
    """(M, 2) where they belong, padded to the longest family's."""
    channels: Array
    """(M,) the net's output for each, or NO_LABEL."""
    exact: Array
    """Whether the landmarks are, or only tell which part of the garment is which."""
    categories: Array
    """(C,) whether each category is a right answer."""
    state: Array
    garment: Array

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def example(
    points: Points,
    categories: Collection[str],
    state: State,
    landmarks: Collection[Array],
    exact: bool = True,
) -> Examples:
    """One row, from a garment's x, y and heights. A shape of no category is no garment."""
    places = np.zeros((_MOST_LANDMARKS, 2), np.float32)
    channels = np.full(_MOST_LANDMARKS, NO_LABEL)
    if count := len(landmarks):
        places[:count] = list(landmarks)
        channels[:count] = CHANNELS[CATEGORIES[next(iter(categories))].family]
    view = (field.astype(np.float32) for field in top_view(points))
    right = [name in categories or not categories for name in GARMENTS]
    garment = np.float32(bool(categories) and state != "crumpled")
    row = *view, places, channels, exact, right, STATES.index(state), garment
    return Examples(*(np.asarray(field)[None] for field in row))


def drawn_example(wardrobe: Wardrobe, rng: np.random.Generator) -> Examples:
    """One row, of a garment that is laid flat, folded or crumpled."""
    outline, categories, exact = wardrobe.draw(rng)
    lay = list(_LAYOUT_SHARES)[rng.choice(len(_LAYOUT_SHARES), p=list(_LAYOUT_SHARES.values()))]
    layout = lay(outline, rng)
    return example(
        garment_points(layout, rng),
        () if lay is layouts.no_garment else categories,
        layout.state,
        outline.landmarks.values() if layout.has_landmarks else (),
        exact,
    )
