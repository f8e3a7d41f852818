"""Where the camera sees each hand, less where the encoders put it.

An arm is a few millimetres off its model, and the camera off its calibration. A fold doubles their
sum, since the hand misses its pick and its place the same way, and the crease mirrors one of them.
"""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.body import arm_axes
from foldback_core.types import ARMS, Array, Observation

_SHELL, _FROM_THE_ENDS = 0.015, 0.008
"""A cylinder's points are this near its side, and this far from its ends."""
_LEAST_POINTS, _MOST_POINTS = 60, 1500
_SCALES = 0.012, 0.008, 0.006, 0.006
"""Of the robust weights, in each round."""
_DAMPING = np.diag([2.0, 2.0, 20.0, 1.0])
"""Of the shift, and of the radii. An upright hand's sides say nothing of its height."""
_MOST_OFFSET, _MOST_SCATTER = 0.015, 0.004
_RANGE_TRUST = 0.5
"""Along the line of sight, stereo errs by about as much as the arms do."""


def _sides(points: Array, axes: Array, radii: Array) -> tuple[Array, Array, Array]:
    """For each point on a cylinder: the way to it from the axis, that axis, and the radius."""
    lengths = np.linalg.norm(axes[:, 1] - axes[:, 0], axis=1)
    directions = (axes[:, 1] - axes[:, 0]) / lengths[:, None]
    offsets = points[:, None] - axes.mean(axis=1)
    along = np.einsum("nki,ki->nk", offsets, directions)
    across = offsets - along[..., None] * directions
    near = abs(np.linalg.norm(across, axis=2) - radii) < _SHELL
    point, link = np.nonzero(near & (abs(along) < lengths / 2 - _FROM_THE_ENDS))
    return across[point, link], directions[link], radii[link]


def _offset(points: Array, axes: Array, radii: Array) -> Array:
    """The radii are fitted too, so that a thicker hand does not pass for a nearer one."""
    reach = radii.max() + _SHELL
    low, high = axes.min(axis=(0, 1)) - reach, axes.max(axis=(0, 1)) + reach
    points = points[((points > low) & (points < high)).all(axis=1)]
    across, directions, radii = _sides(points[:: len(points) // _MOST_POINTS + 1], axes, radii)
    if len(across) < _LEAST_POINTS:
        return np.zeros(2)
    fit = np.zeros(4)
    for scale in _SCALES:
        outward = across - fit[:3] + (directions @ fit[:3])[:, None] * directions
        distances = np.linalg.norm(outward, axis=1)
        misses = distances - radii - fit[3]
        jacobian = np.column_stack([outward / distances[:, None], np.ones(len(misses))])
        weighted = jacobian.T / (1 + (misses / scale) ** 2) ** 2
        fit += np.linalg.solve(weighted @ jacobian + _DAMPING, weighted @ misses - _DAMPING @ fit)
    believed = (
        np.linalg.norm(fit[[0, 1, 3]]) < _MOST_OFFSET and np.median(abs(misses)) < _MOST_SCATTER
    )
    return fit[:2] * believed


def _shrunk(offset: Array, sight: Array) -> Array:
    sight = sight / (np.linalg.norm(sight) + 1e-9)
    return offset - (1 - _RANGE_TRUST) * (offset @ sight) * sight


def hand_offsets(view: Observation, cell: Cell) -> Array:
    """(2, 2) in the table's plane. Zero for a hand that is out of view, or unlike its model."""
    robot, hand = cell.model, slice(cell.model.first_of_hand, -2)
    offsets = np.zeros((2, 2))
    for arm in ARMS:
        axes = arm_axes(arm, view.state.joints[arm], 1, cell.fingertip_offset, robot)[hand]
        sight = view.state.hands[arm, :2] - view.viewpoint[:2]
        offsets[arm] = _shrunk(_offset(view.robot, axes, robot.radii[hand]), sight)
    return offsets
