"""Sliding a demonstration's picks along their edges, to where similar demonstrations picked.

With a few hundred episodes, the policy would otherwise learn each one's picks by heart from the
garment's pose and size, and then know no other place to retry.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldback_core.types import ARMS, Array, KeyAction

_DONORS = 12


@dataclass(frozen=True, eq=False)
class Carry:
    """One arm's move from a Pick to its Place, in the garment's frame."""

    arm: int
    pick: Array
    along: Array
    """The unit direction of the crease. Pick and Place can slide along it together."""
    share: Array
    """(T,) how much of a slide each step takes: all in the carry, none at other key actions."""


def find_carries(features: Array, keys: Sequence[KeyAction]) -> list[Carry]:
    carries, steps = [], np.arange(len(features))
    for arm in ARMS:
        own = [key for key in keys if arm in key.arms]
        for first, last in zip(own[::2], own[1::2], strict=False):
            pick, place = (features[k.steps[k.arms.index(arm)], arm, :2] for k in (first, last))
            before = max((key.stop for key in keys if key.stop <= first.start), default=0)
            after = min((key.start for key in keys if key.start >= last.stop), default=len(steps))
            share = np.interp(steps, [before - 1, first.start, last.stop - 1, after], [0, 1, 1, 0])
            along = np.array([pick[1] - place[1], place[0] - pick[0]])
            carries.append(Carry(arm, pick, along / (np.linalg.norm(along) + 1e-9), share))
    return carries


def possible_slides(
    carries: Sequence[list[Carry]], sizes: Array, kinds: Sequence[object]
) -> list[Array]:
    """Per episode, (donors, carries) distances to the picks of its nearest in kind and size."""
    slides = []
    for own, size, kind in zip(carries, sizes, kinds, strict=True):
        alike = np.flatnonzero([other == kind for other in kinds])
        donors = alike[np.argsort(np.linalg.norm(sizes[alike] - size, axis=1))[:_DONORS]]
        slides.append(
            np.array(
                [
                    [(b.pick - a.pick) @ a.along for a, b in zip(own, carries[d], strict=True)]
                    for d in donors
                ]
            )
        )
    return slides


def slid(
    features: Array, carries: Sequence[Carry], slides: Array, rng: np.random.Generator
) -> Array:
    """The features with each carry slid to that of a donor of its own."""
    features = features.copy()
    for carry, distances in zip(carries, slides.T, strict=True):
        features[:, carry.arm, :2] += rng.choice(distances) * carry.share[:, None] * carry.along
    return features
