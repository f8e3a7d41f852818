"""Sliding a demonstration's picks along their edges, to where similar demonstrations picked.

With a few hundred episodes, the policy would otherwise learn each one's picks by heart from the
garment's pose and size, and then know no other place to retry.
"""

from collections.abc import Sequence

import numpy as np

from foldback_core.types import Array
from foldback_policy.training.step.carries import Carry

_DONORS = 24
_FAR_SHARE, _FAR_SPREAD, _NEAR_SPREAD = 0.3, 0.055, 0.004
"""Some slides go beyond any demonstration's, so that a second and third retry exist."""


def possible_slides(
    carries: Sequence[list[Carry]], sizes: Array, kinds: Sequence[object]
) -> list[Array]:
    """Per episode, (donors, carries) slides to the picks of its nearest in kind and size.

    Outlines differ, so a pick's place is measured from the nearer end of its edge.
    """
    slides = []
    for own, size, kind in zip(carries, sizes, kinds, strict=True):
        alike = np.flatnonzero([other == kind for other in kinds])
        donors = alike[np.argsort(np.linalg.norm(sizes[alike] - size, axis=1))[:_DONORS]]
        ends = np.array([[carry.ends for carry in carries[donor]] for donor in donors])
        nearer = np.median(np.abs(ends), axis=0).argmin(axis=1)
        distances = (np.array([carry.ends for carry in own]) - ends)[:, range(len(own)), nearer]
        slides.append(np.where(ends.any(axis=2), distances, 0))
    return slides


def slid(
    features: Array, carries: Sequence[Carry], slides: Array, rng: np.random.Generator
) -> Array:
    """The features with each carry slid to about that of a donor of its own."""
    features = features.copy()
    for carry, distances in zip(carries, slides.T, strict=True):
        spread = _FAR_SPREAD if rng.random() < _FAR_SHARE else _NEAR_SPREAD
        slide = distances[rng.integers(len(distances))] + rng.normal(0, spread)
        if carry.allows(slide):
            features[:, carry.arm, :2] += carry.shifts(slide)
    return features
