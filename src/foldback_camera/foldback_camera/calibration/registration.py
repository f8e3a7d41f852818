"""The camera's pose from views of the arms, with no first guess.

A search from 60 orientations lays the arms onto what the camera saw. The pose is then fitted with
the arms' true shape, and checked hand by hand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.views import View
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.body import Body
from foldback_core.space.hand_eye import sight_hand
from foldback_core.space.surface_fit import Nearest, closeness, facing, fit_step, nearest_surface
from foldback_core.types import ARMS, Array, Points

LEAST_SIGHTINGS = 8
LEAST_SPREAD = 0.04
"""Standard deviation of the fingertips across their main direction, m."""
MAX_RESIDUAL = 0.008
"""m"""
MAX_UNCERTAINTY = 0.0025
"""Of the camera's position, as the root of its expected squared error, m."""

_LEAST_POINTS = 40
_NEAR = 0.02
"""m"""
_OUTLIER = 0.015
"""A hand seen this far from its place is a bad view, m."""
_LEAST_INLIER_SHARE = 0.75
_SEARCH_POINTS = 300
_REFINING_POINTS = 3000
"""Of each view."""
_SEARCH_ROUNDS = ((np.geomspace(0.3, 0.06, 8), 12), (np.geomspace(0.08, _NEAR, 12), 1))
"""Each round's scales of the robust weights, in metres, and how many fits it keeps."""
_REFINING_SCALES = np.geomspace(_NEAR, 0.006, 8)
"""m"""
_TURN_SPREAD = 1.0
"""Of one step, rad."""
_SHIFT_SPREAD = 0.4
"""Of one step, m."""
APART_SPREAD = 0.005
"""Of an arm's offset from its model, m."""
_SPREADS = np.repeat([_TURN_SPREAD, _SHIFT_SPREAD, APART_SPREAD], 3)
SIDES = np.array([1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Registration:
    """The optical frame in `base`, and how well camera and encoders agree there."""

    rotation: Rotation
    position: Array
    errors: Array
    """(K, 3) each fingertip as the camera saw it, less the encoders' position for it."""
    uncertainty: float
    """As for `MAX_UNCERTAINTY`."""

    @property
    def residual(self) -> float:
        return float(np.sqrt(np.mean(np.sum(self.errors**2, axis=1))))


@dataclass(frozen=True, eq=False)
class _Fit:
    rotation: Rotation
    position: Array
    apart: Array = field(default_factory=lambda: np.zeros(3))
    """The left arm's offset from its model, and minus the right's. Unfitted, it turns the pose."""
    uncertainty: float = np.inf

    def apply(self, points: Points) -> Points:
        return self.rotation.apply(points) + self.position


class _Seen(NamedTuple):
    """The points of several views."""

    points: Points
    views: Array
    """(N,) each point's."""
    body: Body
    poses: Array
    """(V, K, 4, 4)"""

    @classmethod
    def of(cls, views: Sequence[View], each: int) -> "_Seen":
        points = [view.points[:each] for view in views]
        owners = np.repeat(np.arange(len(views)), [len(part) for part in points])
        poses = np.stack([view.poses for view in views])
        return cls(np.concatenate(points), owners, views[0].body, poses)

    def nearest(self, fit: _Fit) -> tuple[Points, Nearest]:
        placed, poses = fit.apply(self.points), self.poses.copy()
        poses[..., :3, 3] += SIDES[self.body.arm, None] * fit.apart
        return placed, nearest_surface(placed, self.body, poses, self.views)

    def where(self, mask: Array) -> "_Seen":
        return self._replace(points=self.points[mask], views=self.views[mask])


class _Hand(NamedTuple):
    view: int
    arm: int
    error: Array


def _step(fit: _Fit, seen: _Seen, scale: float) -> _Fit:
    """Until the fit is near, no side of the arms is known to face the camera."""
    placed, near = seen.nearest(fit)
    centre = placed.mean(axis=0)
    parting = SIDES[seen.body.arm[near.piece], None] * near.normal
    jacobian = np.hstack([np.cross(placed - centre, near.normal), near.normal, -parting])
    trust = facing(near, placed, fit.position) if scale <= _NEAR else np.ones(len(placed))
    so_far = np.append(np.zeros(6), fit.apart)
    change, covariance, _ = fit_step(seen.body, near, jacobian, trust, scale, _SPREADS, so_far)
    turn, lever = Rotation.from_rotvec(change[:3]), fit.position - centre
    to_position = np.hstack([np.cross(np.eye(3), lever).T, np.eye(3)])
    uncertainty = np.sqrt(np.trace(to_position @ covariance[:6, :6] @ to_position.T))
    position = turn.apply(lever) + centre + change[3:6]
    return _Fit(turn * fit.rotation, position, fit.apart + change[6:], uncertainty)


def _agreement(fit: _Fit, seen: _Seen) -> float:
    """How many points lie on a side of the arms that faces the camera."""
    placed, near = seen.nearest(fit)
    return float(closeness(near.distance, _NEAR) @ facing(near, placed, fit.position))


def _search(views: Sequence[View]) -> _Fit:
    seen = _Seen.of(views, _SEARCH_POINTS // len(views) + 1)
    hands = seen.poses[:, seen.body.frame == seen.body.frame.max(), :3, 3].mean(axis=(0, 1))
    middle = np.median(seen.points, axis=0)
    fits = [_Fit(turn, hands - turn.apply(middle)) for turn in Rotation.create_group("I")]
    for scales, keep in _SEARCH_ROUNDS:
        for scale in scales:
            fits = [_step(fit, seen, scale) for fit in fits]
        fits = sorted(fits, key=lambda fit: -_agreement(fit, seen))[:keep]
    return fits[0]


def _hands(fit: _Fit, views: Sequence[View]) -> list[_Hand]:
    """Each hand that the camera saw enough of."""
    return [
        _Hand(index, arm, seen.shift)
        for index, view in enumerate(views)
        for placed in [fit.apply(view.points)]
        for arm in ARMS
        if (seen := sight_hand(placed, fit.position, view.body, view.poses, arm, _OUTLIER))
    ]


def _refine(fit: _Fit, views: Sequence[View], left_out: Sequence[_Hand] = ()) -> _Fit:
    seen = _Seen.of(views, _REFINING_POINTS)
    near, used = seen.nearest(fit)[1], np.ones((len(views), 2), bool)
    for hand in left_out:
        used[hand.view, hand.arm] = False
    seen = seen.where(used[seen.views, seen.body.arm[near.piece]] & (near.distance < 2 * _NEAR))
    for scale in _REFINING_SCALES if len(seen.points) else ():
        fit = _step(fit, seen, scale)
    return fit


def refusal(cause: str) -> FoldBackError:
    """The error for a camera that cannot be placed."""
    return FoldBackError(ErrorCode.NOT_CALIBRATED, f"cannot place the camera: {cause}")


def _check_coverage(hands: Sequence[_Hand], views: Sequence[View]) -> None:
    if len(hands) < LEAST_SIGHTINGS:
        raise refusal(
            f"it saw a hand clearly {len(hands)} times, and {LEAST_SIGHTINGS} are needed. "
            "Keep the hands in its view, and yourself out of it, and if they give no depth, "
            "calibrate with --board"
        )
    tips = np.array([views[hand.view].fingertips[hand.arm] for hand in hands])
    spread = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(tips.T))))[1]
    if spread < LEAST_SPREAD:
        raise refusal(
            f"the {len(tips)} fingertip positions lie within {spread:.3f} m of a line, and "
            f"{LEAST_SPREAD} m is needed. Spread them over the table"
        )


def check_residual(found: Registration, advice: str) -> None:
    """Raise `NOT_CALIBRATED` if camera and encoders disagree."""
    if found.residual > MAX_RESIDUAL:
        raise refusal(
            f"camera and encoders disagree by {1000 * found.residual:.1f} mm RMS over "
            f"{len(found.errors)} fingertips, and the limit is {1000 * MAX_RESIDUAL:.0f} mm. Check "
            "that the camera has not moved, and that the arms' joints are calibrated. "
            f"{advice}"
        )


def _check_fit(found: Registration) -> None:
    check_residual(found, "If the hands are slim or give little depth, calibrate with --board")
    if found.uncertainty > MAX_UNCERTAINTY:
        raise refusal(
            f"what it saw of the arms leaves its position uncertain by "
            f"{1000 * found.uncertainty:.1f} mm, and the limit is {1000 * MAX_UNCERTAINTY:.1f} mm. "
            "If they give no depth, calibrate with --board; else check the URDF's shapes"
        )


def register(views: Sequence[View]) -> Registration:
    """Find the camera, or raise `NOT_CALIBRATED` if the views do not pin it down."""
    views = [view for view in views if len(view.points) >= _LEAST_POINTS]
    if len(views) < 3:
        raise refusal(
            f"only {len(views)} views differ from the empty cell. Does it see the arms? "
            "If they give no depth, calibrate with --board"
        )
    fit = _refine(_search(views), views)
    hands = _hands(fit, views)
    # A few bad views, with a sleeve in front of the hand say, are left out. Many are a bad fit.
    bad = [hand for hand in hands if np.linalg.norm(hand.error) > _OUTLIER]
    if 0 < len(bad) <= (1 - _LEAST_INLIER_SHARE) * len(hands):
        fit, gone = _refine(fit, views, bad), {hand[:2] for hand in bad}
        hands = [hand for hand in _hands(fit, views) if hand[:2] not in gone]
    _check_coverage(hands, views)
    errors = np.array([hand.error for hand in hands])
    _check_fit(found := Registration(fit.rotation, fit.position, errors, fit.uncertainty))
    return found
