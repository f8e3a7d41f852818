import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.robot.baxter import BAXTER, HOME
from foldback_core.robot.body import body_of, centres_at, piece_poses
from foldback_core.robot.kinematics import hands_at, link_frames
from foldback_core.space.self_filter import robot_distances, robot_mask
from foldback_core.space.surface_fit import nearest_surface
from foldback_core.types import RobotState
from foldback_sim.cell.scenery.arm_shapes import draw_arm_shapes
from support.vendor import vendor_file

CELL, MARGIN = Cell(), 0.014
FRONT, OVERHEAD = np.array([1.4, 0, 0.8]), np.array([0.675, 0, 0.955])
OPEN, CLOSED = (RobotState(0, HOME, hands_at(HOME, np.full(2, each))) for each in (0.0, 1.0))
TIP = link_frames(0, HOME[0])[-1]


def at_the_tip(*places):
    return (np.array(places) @ TIP[:3, :3].T + TIP[:3, 3]).astype(np.float32)


def test_distances_are_to_the_fingers_as_they_stand():
    points = at_the_tip((0, 0, -0.01), (0, 0.002, 0.02), (0, 0, 0.2))
    assert robot_distances(points, CLOSED, CELL, 0.05) == pytest.approx([0, 0.02, 0.05], abs=2e-3)
    assert robot_distances(points, OPEN, CELL, 0.05)[0] == pytest.approx(0.0208, abs=1e-3)
    longer = Cell(fingertip_offset=CELL.fingertip_offset + 0.015)
    assert robot_distances(points, CLOSED, longer, 0.05)[1] == pytest.approx(0.005, abs=1e-3)


def test_skipping_distant_blocks_misses_no_point():
    body, rng = body_of(BAXTER, CELL.fingertip_offset), np.random.default_rng(0)
    poses = piece_poses(HOME, np.ones(2), CELL.fingertip_offset, BAXTER)
    # Tight clusters, so that a block's own box is small.
    centres = np.repeat(centres_at(body, poses), 3, axis=0)
    points = np.repeat(centres + rng.normal(0, 0.05, centres.shape), 128, axis=0)[:-5]
    points = (points + rng.normal(0, 0.004, points.shape)).astype(np.float32)
    expected = nearest_surface(points, body, poses).distance.clip(0, 0.04)
    assert robot_distances(points, OPEN, CELL, 0.04) == pytest.approx(expected, abs=4e-3)
    mask, order = robot_mask(points, FRONT, OPEN, CELL, MARGIN), rng.permutation(len(points))
    assert mask[expected < MARGIN].all() and not mask.all()
    assert np.array_equal(robot_mask(points[order], FRONT, OPEN, CELL, MARGIN), mask[order])


def test_the_veil_behind_a_finger_is_the_robots_and_what_is_beside_or_before_it_is_not():
    finger = at_the_tip((0, 0.005, -0.05))[0]
    ray = (finger - FRONT) / np.linalg.norm(finger - FRONT)
    behind = finger + np.outer(np.linspace(0.03, 0.3, 10), ray)
    others = np.vstack([behind + np.array([0, 0.07, -0.03]), finger - 0.06 * ray])
    assert robot_mask(behind, FRONT, CLOSED, CELL, MARGIN).all()
    assert not robot_mask(others, FRONT, CLOSED, CELL, MARGIN).any()


def test_cloth_that_hangs_from_the_fingertips_survives():
    drop = np.linspace(0.025, 0.15, 14)[:, None]
    assert not robot_mask(TIP[:3, 3] - drop * (0, 0, 1), FRONT, CLOSED, CELL, MARGIN).any()
    flared = TIP[:3, 3] + drop * (0.7, -0.7, -1)
    assert not robot_mask(flared, OVERHEAD, CLOSED, CELL, MARGIN)[1:].any()


@pytest.mark.parametrize("state", [OPEN, CLOSED])
def test_the_shipped_shapes_cover_the_vendors(state):
    shapes = draw_arm_shapes(BAXTER, np.random.default_rng(0), vendor_file("meshed/baxter.urdf"))
    vertices = shapes.triangles(HOME, 1 - state.hands[:, 7], np.zeros((2, 3)))[0]
    distances = robot_distances(vertices, state, CELL, 0.05)
    from_the_wrist = np.linalg.norm(vertices - TIP[:3, 3], axis=1) < 0.35
    assert distances[from_the_wrist].max() < 0.012
    assert np.percentile(distances, 99) < 0.02


def test_no_points_give_no_answers():
    nothing = np.empty((0, 3), np.float32)
    assert len(robot_mask(nothing, FRONT, OPEN, CELL, MARGIN)) == 0
    assert len(robot_distances(nothing, OPEN, CELL, 0.05)) == 0
