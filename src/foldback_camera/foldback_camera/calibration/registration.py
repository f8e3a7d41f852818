"""The camera's pose from views of the arms, with no first guess.

A search from 60 orientations lays the whole arms onto what the camera saw. The pose is then fitted
to the hands alone, whose shape the model knows best, and checked fingertip by fingertip.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.views import View, nearest_surface
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, Array, Points

LEAST_SIGHTINGS = 8
LEAST_SPREAD = 0.04
"""Standard deviation of the fingertips across their main direction, m."""
MAX_RESIDUAL = 0.008

_LEAST_HAND_POINTS = 40
_NEAR = 0.02
_OUTLIER, _LEAST_INLIER_SHARE = 0.015, 0.75
_SEARCH_POINTS, _MOST_HAND_POINTS = 300, 600
_SEARCH_ROUNDS = ((np.geomspace(0.3, 0.06, 8), 12), (np.geomspace(0.08, _NEAR, 12), 1))
"""Each round's scales of the robust weights, in metres, and how many fits it keeps."""
_REFINING_SCALES, _HAND_SCALES = np.geomspace(_NEAR, 0.008, 10), np.geomspace(0.04, 0.01, 8)
_HAND_DAMPING = 0.2 * np.eye(3)
_SIDES = np.array([1.0, -1.0])
_TURN_DAMPING, _SHIFT_DAMPING, _SHAPE_DAMPING = 0.05, 0.5, 2.0


@dataclass(frozen=True, eq=False)
class Registration:
    """The optical frame in `base`, and how well camera and encoders agree there."""

    rotation: Rotation
    position: Array
    errors: Array
    """(K, 3) each fingertip as the camera saw it, less the encoders' position for it."""

    @property
    def residual(self) -> float:
        return float(np.sqrt(np.mean(np.sum(self.errors**2, axis=1))))


@dataclass(frozen=True, eq=False)
class _Fit:
    rotation: Rotation
    position: Array
    robot: RobotModel
    radii: Array
    """Real links are not the model's: a thicker one must not pass for a nearer camera."""
    apart: Array = field(default_factory=lambda: np.zeros(3))
    """The left arm's offset from its model, and minus the right's. Unfitted, it turns the pose."""

    def apply(self, points: Points) -> Points:
        return self.rotation.apply(points) + self.position


def _weights(distance: Array, scale: float) -> Array:
    return 1 / (1 + (distance / scale) ** 2) ** 2


def _stacked(views: Sequence[View], each: int | None = None) -> tuple[Points, Array]:
    points = [view.points[:each] for view in views]
    owner = np.repeat(np.arange(len(views)), [len(part) for part in points])
    return np.concatenate(points), np.stack([view.axes for view in views])[owner]


def _step(fit: _Fit, points: Points, axes: Array, scale: float, fine: bool = False) -> _Fit:
    """One robust Gauss-Newton step, in which points beyond `scale` count for little."""
    placed = fit.apply(points)
    near = nearest_surface(placed, axes + _SIDES[:, None, None, None] * fit.apart, fit.radii)
    centre = placed.mean(axis=0)
    parting = _SIDES[near.arm, None] * near.normal * fine
    thickening = np.eye(len(fit.radii))[near.link] * near.side[:, None] * fine
    turning = np.cross(placed - centre, near.normal)
    jacobian = np.hstack([turning, near.normal, -parting, -thickening])
    weighted = jacobian.T * _weights(near.distance, scale)
    damping = np.repeat([_TURN_DAMPING, _SHIFT_DAMPING, _SHAPE_DAMPING], [3, 3, 3 + len(fit.radii)])
    prior = damping * np.concatenate([np.zeros(6), fit.apart, fit.radii - fit.robot.radii])
    hessian = weighted @ jacobian + np.diag(damping)
    change = np.linalg.solve(hessian, -weighted @ near.distance - prior)
    turn = Rotation.from_rotvec(change[:3])
    position = turn.apply(fit.position - centre) + centre + change[3:6]
    shape = fit.radii + change[9:], fit.apart + change[6:9]
    return _Fit(turn * fit.rotation, position, fit.robot, *shape)


def _agreement(fit: _Fit, points: Points, axes: Array) -> float:
    """How many points lie on a side of the arms that faces the camera."""
    placed = fit.apply(points)
    near = nearest_surface(placed, axes, fit.robot.radii)
    facing = np.sum(near.normal * (fit.position - placed), axis=1) > 0
    return float(np.sum(_weights(near.distance, _NEAR) * facing))


def _search(views: Sequence[View]) -> _Fit:
    points, axes = _stacked(views, _SEARCH_POINTS // len(views) + 1)
    robot, turns = views[0].robot, Rotation.create_group("I")
    seen, wrists = np.median(points, axis=0), axes[:, :, robot.first_of_hand].mean(axis=(0, 1, 2))
    fits = [_Fit(turn, wrists - turn.apply(seen), robot, robot.radii) for turn in turns]
    for scales, keep in _SEARCH_ROUNDS:
        for scale in scales:
            fits = [_step(fit, points, axes, scale) for fit in fits]
        fits = sorted(fits, key=lambda fit: -_agreement(fit, points, axes))[:keep]
    return fits[0]


def _sightings(fit: _Fit, views: Sequence[View]) -> list[tuple[View, int]]:
    """Each hand that the camera saw enough of: a view of it alone, and its arm."""
    found = []
    for view in views:
        near = nearest_surface(fit.apply(view.points), _stacked([view])[1], fit.radii)
        of_a_hand = (near.link >= view.robot.first_of_hand) & (near.distance < 2 * _NEAR)
        for arm in ARMS:
            hand = of_a_hand & (near.arm == arm)
            if hand.sum() >= _LEAST_HAND_POINTS:
                found.append(
                    (View(view.points[hand][:_MOST_HAND_POINTS], view.axes, view.robot), arm)
                )
    return found


def _fingertip_error(fit: _Fit, hand: View) -> Array:
    """(3,) how far the model of a hand must shift to meet what the camera saw of it."""
    points, axes = _stacked([hand])
    placed, shift = fit.apply(points), np.zeros(3)
    for scale in _HAND_SCALES:
        near = nearest_surface(placed - shift, axes, fit.radii)
        weighted = near.normal.T * _weights(near.distance, scale)
        shift += np.linalg.solve(weighted @ near.normal + _HAND_DAMPING, weighted @ near.distance)
    return shift


def fingertip_errors(view: View, rotation: Rotation, position: Array) -> list[Array]:
    """For each hand that a camera at this pose sees, its (3,) offset from the encoders' place."""
    fit = _Fit(rotation, position, view.robot, view.robot.radii)
    return [_fingertip_error(fit, hand) for hand, _ in _sightings(fit, [view])]


def _refine(fit: _Fit, sightings: Sequence[tuple[View, int]]) -> tuple[_Fit, Array]:
    _check_coverage(sightings)
    hands = [hand for hand, _ in sightings]
    points, axes = _stacked(hands)
    for scale in _REFINING_SCALES:
        fit = _step(fit, points, axes, scale, fine=True)
    return fit, np.array([_fingertip_error(fit, hand) for hand in hands])


def _refusal(cause: str) -> FoldBackError:
    return FoldBackError(ErrorCode.NOT_CALIBRATED, f"cannot place the camera: {cause}")


def _check_coverage(sightings: Sequence[tuple[View, int]]) -> None:
    if len(sightings) < LEAST_SIGHTINGS:
        raise _refusal(
            f"it saw a hand clearly {len(sightings)} times, and {LEAST_SIGHTINGS} are needed. "
            "Keep the hands in its view, and yourself out of it"
        )
    tips = np.array([hand.fingertips[arm] for hand, arm in sightings])
    spread = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(tips.T))))[1]
    if spread < LEAST_SPREAD:
        raise _refusal(
            f"the {len(tips)} fingertip positions lie within {spread:.3f} m of a line, and "
            f"{LEAST_SPREAD} m is needed. Spread them over the table"
        )


def register(views: Sequence[View]) -> Registration:
    """Find the camera, or raise `NOT_CALIBRATED` if the views do not pin it down."""
    views = [view for view in views if len(view.points) >= _LEAST_HAND_POINTS]
    if len(views) < 3:
        raise _refusal(f"only {len(views)} views differ from the empty cell. Does it see the arms?")
    fit = _search(views)
    sightings = _sightings(fit, views)
    fit, errors = _refine(fit, sightings)
    # A few bad views, with a sleeve in front of the hand say, are left out. Many are a bad fit.
    good = np.linalg.norm(errors, axis=1) < _OUTLIER
    if good.mean() >= _LEAST_INLIER_SHARE:
        fit, errors = _refine(fit, [sightings[index] for index in np.flatnonzero(good)])
    found = Registration(fit.rotation, fit.position, errors)
    if found.residual > MAX_RESIDUAL:
        raise _refusal(
            f"camera and encoders disagree by {1000 * found.residual:.1f} mm RMS over "
            f"{len(errors)} fingertips, and the limit is {1000 * MAX_RESIDUAL:.0f} mm. Check that "
            "the camera has not moved, and that the arms' joints are calibrated"
        )
    return found
