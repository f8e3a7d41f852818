"""Sliding a demonstration's picks along their edges, to where similar demonstrations picked.

With a few hundred episodes, the policy would otherwise learn each one's picks by heart from the
garment's pose and size, and then know no other place to retry.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from foldback_core.types import ARMS, Array, KeyAction

_DONORS = 24
_PITCH, _STEPS = 0.005, 40
_SLIDES = _PITCH * np.arange(-_STEPS, _STEPS + 1)
_MOST_INSET = 0.035
_LEAST_EDGE = 6
_FAR_SHARE, _FAR_SPREAD, _NEAR_SPREAD = 0.3, 0.055, 0.004
"""Some slides go beyond any demonstration's, so that a second and third retry exist."""


@dataclass(frozen=True, eq=False)
class Carry:
    """One arm's move from a Pick to its Place, in the garment's frame."""

    arm: int
    along: Array
    """The unit direction of the crease. Pick and Place slide along it together."""
    outward: Array
    """The unit direction from Place to Pick. They move apart along it, to follow the edge."""
    edge: Array
    """For each of `_SLIDES`, how much farther out the cloth's edge lies."""
    ends: Array
    """(2,) the least and greatest slide that stays on that edge."""
    share: Array
    """(T,) how much of a slide each step takes: all in the carry, none at other key actions."""
    side: Array
    """(T,) from 1 at the Pick to -1 at the Place."""

    def allows(self, slide: float) -> bool:
        return bool(self.ends[0] + _PITCH <= slide <= self.ends[1] - _PITCH)

    def shifts(self, slide: float) -> Array:
        """(T, 2) what a slide adds to the arm's x and y."""
        apart = np.interp(slide, _SLIDES, self.edge) * self.side[:, None] * self.outward
        return self.share[:, None] * (slide * self.along + apart)


def _edge(along: Array, outward: Array) -> tuple[Array, Array]:
    """`Carry.edge` and `Carry.ends`, from the cloth's points as seen from the pick."""
    bins = np.rint(along / _PITCH).astype(int) + _STEPS
    near = (bins >= 0) & (bins < len(_SLIDES)) & (outward < 0.1)
    edge = np.full(len(_SLIDES), -1.0)
    np.maximum.at(edge, bins[near], outward[near])
    edge = ndimage.grey_closing(edge, 4)
    if not 0 <= edge[_STEPS] <= _MOST_INSET:
        return np.zeros(len(_SLIDES)), np.zeros(2)
    edge -= edge[_STEPS]
    # An edge ends where it turns away by more than about 45 degrees.
    runs, _ = ndimage.label(np.abs(ndimage.uniform_filter1d(np.gradient(edge), 3)) < _PITCH)
    own = np.flatnonzero((runs == runs[_STEPS]) & (runs > 0))
    if len(own) < _LEAST_EDGE:
        return np.zeros(len(_SLIDES)), np.zeros(2)
    smooth = np.polyfit(_SLIDES[own], edge[own], 2)
    return np.polyval([*smooth[:2], 0], _SLIDES), _SLIDES[own[[0, -1]]]


def find_carries(
    features: Array, keys: Sequence[KeyAction], clouds: Mapping[int, Array]
) -> list[Carry]:
    """`clouds` are the garment's points in its frame, by the step at which they were seen."""
    carries, steps = [], np.arange(len(features))
    for arm in ARMS:
        own = [key for key in keys if arm in key.arms]
        for first, last in zip(own[::2], own[1::2], strict=False):
            pick, place = (features[k.steps[k.arms.index(arm)], arm, :2] for k in (first, last))
            before = max((key.stop for key in keys if key.stop <= first.start), default=0)
            after = min((key.start for key in keys if key.start >= last.stop), default=len(steps))
            share = np.interp(steps, [before - 1, first.start, last.stop - 1, after], [0, 1, 1, 0])
            span = float(np.linalg.norm(pick - place)) + 1e-9
            outward = (pick - place) / span
            along = np.array([outward[1], -outward[0]])
            side = 2 * np.clip((features[:, arm, :2] - place) @ outward / span, 0, 1) - 1
            side[: first.start], side[last.stop :] = 1, -1
            views = [
                cloud[:, :2] for step, cloud in clouds.items() if before <= step <= first.start
            ]
            points = np.concatenate([np.zeros((0, 2)), *views]) - pick
            edge, ends = _edge(points @ along, points @ outward)
            carries.append(Carry(arm, along, outward, edge, ends, share, side))
    return carries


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
