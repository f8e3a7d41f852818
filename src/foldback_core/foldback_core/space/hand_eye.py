"""Where the camera sees each hand, less where the encoders put it.

An arm is a few millimetres off its model, and the camera off its calibration. A fold doubles their
sum, since the hand misses its pick and its place the same way, and the crease mirrors one of them.
"""

from typing import NamedTuple

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.body import Body, body_of, centres_at, piece_poses
from foldback_core.space.surface_fit import facing, fit_step, nearest_surface
from foldback_core.types import ARMS, Array, Observation, Points

_WRIST_FRAMES = 4
"""A hand is sighted with the links before it, for it may be small or give no depth."""
_LEAST_POINTS = 40
_MOST_POINTS = 800
_FINEST_SCALE = 0.006
"""Of the robust weights, m."""
_ROUNDS = 4
_PROUD = 0.003
"""A point that stands farther out of the model may be on a cover or a wrist camera, m."""
_USUAL_OFFSET = 0.003
"""Along each axis, of an arm and the camera together, m."""
_MOST_OFFSET = 0.015
"""m"""
_MOST_SCATTER = 0.004
"""m"""
_RANGE_TRUST = 0.5
"""Along the line of sight, stereo errs by about as much as the arms do."""


class Sighting(NamedTuple):
    shift: Array
    """(3,) how far the model of a hand must move to meet what the camera saw, m."""
    scatter: float
    """The median distance of the points from it then, m."""


def sight_hand(
    points: Points,
    eye: Array,
    body: Body,
    poses: Array,
    arm: int,
    spread: float,
    proud_trust: float = 1.0,
) -> Sighting | None:
    """From points in `base`, for a hand expected within about `spread`. None if it is not seen.

    The fingers are left out, since they have pads and hold cloth. `proud_trust` weighs the points
    that stand out of the model. Less of it ignores fittings, but makes a small shift seem smaller.
    """
    hand = (body.arm == arm) & ~body.is_finger
    hand &= body.frame > max(body.frame.max() - _WRIST_FRAMES, 0)
    if not hand.any():
        return None
    shell = 2 * (spread + _FINEST_SCALE)
    centres, reach = centres_at(body, poses)[hand], body.radii[hand, None] + shell
    low, high = (centres - reach).min(axis=0), (centres + reach).max(axis=0)
    points = points[((points > low) & (points < high)).all(axis=1)]
    points = points[:: len(points) // (4 * _MOST_POINTS) + 1]
    near = nearest_surface(points, body, poses, among=body.arm == arm)
    points = points[hand[near.piece] & (abs(near.distance) < shell)]
    if len(points) < _LEAST_POINTS:
        return None
    points, shift = points[:: len(points) // _MOST_POINTS + 1], np.zeros(3)
    for scale in np.geomspace(shell / 2, _FINEST_SCALE, _ROUNDS):
        near = nearest_surface(points - shift, body, poses, among=hand)
        trust = facing(near, points, eye) * np.where(near.distance > _PROUD, proud_trust, 1)
        step = fit_step(body, near, -near.normal, trust, scale, np.full(3, spread), shift)
        shift = shift + step.change
    if np.count_nonzero(trust) < _LEAST_POINTS:
        return None
    return Sighting(shift, float(np.median(abs(step.misses[trust > 0]))))


def _shrunk(offset: Array, sight: Array) -> Array:
    sight = sight / (np.linalg.norm(sight) + 1e-9)
    return offset - (1 - _RANGE_TRUST) * (offset @ sight) * sight


def hand_offsets(view: Observation, cell: Cell) -> Array:
    """(2, 2) in the table's plane. Zero for a hand that is out of view, or unlike its model."""
    body = body_of(cell.model, cell.fingertip_offset)
    poses = piece_poses(view.state.joints, np.ones(2), cell.fingertip_offset, cell.model)
    offsets = np.zeros((2, 2))
    for arm in ARMS:
        seen = sight_hand(view.robot, view.viewpoint, body, poses, arm, _USUAL_OFFSET)
        if seen and seen.scatter < _MOST_SCATTER and np.linalg.norm(seen.shift) < _MOST_OFFSET:
            offsets[arm] = _shrunk(seen.shift, view.state.hands[arm, :3] - view.viewpoint)[:2]
    return offsets
