"""How a pick and its place can slide together along the cloth's edge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from foldback_core.types import ARMS, Array, KeyAction

_PITCH, _STEPS = 0.005, 40
_SLIDES = _PITCH * np.arange(-_STEPS, _STEPS + 1)
_MOST_INSET = 0.035
_LEAST_EDGE = 6
_FARTHEST_EDGE = 0.1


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
    near = (bins >= 0) & (bins < len(_SLIDES)) & (outward < _FARTHEST_EDGE)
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
