import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from foldback_core.robot.baxter import BAXTER, FINGERTIP_OFFSET, HOME
from foldback_core.robot.body import body_of, piece_poses
from foldback_core.robot.clearance import clearances
from foldback_core.robot.kinematics import solve_path
from foldback_core.robot.separation import separation
from foldback_core.robot.shapes import box, cylinder, transform


def least_distance(first, second):
    """By least squares over the mixtures of each one's corners."""
    sums = 100 * np.repeat(np.eye(2), [len(first), len(second)], axis=1)
    return nnls(np.vstack([np.vstack([first, -second]).T, sums]), [0, 0, 0, 100, 100])[1]


def test_the_separation_of_two_solids_is_their_least_distance():
    rng, first = np.random.default_rng(0), cylinder(0.05, 0.3).vertices
    for _ in range(100):
        pose = transform(rng.normal(0, 0.1, 3), rng.uniform(-3, 3, 3))
        second = box((0.2, 0.04, 0.01)).placed(pose).vertices
        found = max(separation(first, second, np.inf), 0)
        assert found == pytest.approx(least_distance(first, second), abs=2e-4)


def hands_apart(distance):
    down = Rotation.from_euler("y", np.pi).as_quat()
    poses = [np.array([[0.55, side * distance / 2, 0, *down]]) for side in (1, -1)]
    return np.array([solve_path(arm, poses[arm], HOME[arm])[0][0] for arm in (0, 1)])


def test_the_gap_is_between_the_nearest_pieces_and_stops_at_enough():
    joints, body = hands_apart(0.25), body_of(BAXTER, FINGERTIP_OFFSET)
    poses = piece_poses(joints, np.ones(2), FINGERTIP_OFFSET, BAXTER)
    corners = body.corners @ poses[:, :3, :3].swapaxes(1, 2) + poses[:, None, :3, 3]
    left, right = corners[body.arm == 0], corners[body.arm == 1]
    expected = min(separation(one, other, np.inf) for one in left for other in right)
    assert clearances(joints[None], FINGERTIP_OFFSET)[0] == pytest.approx(expected, abs=2e-4)
    assert clearances(joints[None], FINGERTIP_OFFSET, enough=0.01)[0] == 0.01 < expected


def test_arms_that_overlap_more_have_less_of_a_gap():
    path = np.array([hands_apart(distance) for distance in np.linspace(0.2, 0.08, 7)])
    gaps = clearances(path, FINGERTIP_OFFSET)[0]
    assert gaps[0] > 0 > gaps[-3]
    assert np.diff(gaps) == pytest.approx(-0.02, abs=0.008)
