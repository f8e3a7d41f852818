"""Signs in an observation that it shows something other than a garment, or a grasp of one."""

import numpy as np

from foldback_core.types import POSITION, Array, Observation

_PITCH = 0.02
_RIM_CELLS = 3
_MOST_OF_THE_VIEW = 0.75  # the share that a garment may fill
_MOST_OF_THE_RIM = 0.15  # the share of the view's rim that it may fill
_LIFTED = 0.05
"""From this height of the fingertips on, held cloth stands clear of what lies beneath, m."""
_HANGING_RADIUS = 0.04  # m around the fingertips, within which held cloth shows
_HANGING_LENGTH = 0.035  # m above or below them
_LEAST_HANGING = 5  # points


def _rim_of(seen: Array) -> Array:
    """The outermost seen cells of each row and column."""
    rim = np.zeros_like(seen)
    for axis in (0, 1):
        counts = seen.cumsum(axis)
        rim |= (counts <= _RIM_CELLS) | (counts > counts.take([-1], axis) - _RIM_CELLS)
    return rim & seen


def fills_the_view(view: Observation) -> bool:
    """Whether the garment leaves too little table around it for the two to be told apart."""
    low, high = view.dense[:, :2].min(axis=0), view.dense[:, :2].max(axis=0)
    edges = [np.arange(a, b + 2 * _PITCH, _PITCH) for a, b in zip(low, high, strict=True)]
    seen, garment = (
        np.histogram2d(points[:, 0], points[:, 1], edges)[0] > 0
        for points in (view.dense, view.garment_points)
    )
    return bool(
        garment[seen].mean() > _MOST_OF_THE_VIEW or garment[_rim_of(seen)].mean() > _MOST_OF_THE_RIM
    )


def holds_cloth(view: Observation, arm: int) -> bool | None:
    """Whether anything hangs from a hand, or None if the hand is too low to tell."""
    tip = view.state.hands[arm, POSITION]
    if tip[2] - view.table_height(*tip[:2]) < _LIFTED:
        return None
    offsets = view.dense - tip
    near = np.hypot(offsets[:, 0], offsets[:, 1]) < _HANGING_RADIUS
    return bool(np.sum(near & (np.abs(offsets[:, 2]) < _HANGING_LENGTH)) >= _LEAST_HANGING)
