"""Garments as people lay them down, in views that are made by geometry with a perfect mask."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import Task
from foldback_core.types import Observation, RobotState
from foldback_garments.outline import turned
from foldback_garments.recognition import recognise
from foldback_garments.recognition.tracing import spread_out
from foldback_policy.planner import LearnedPlanner
from foldback_policy.preparation.preparer import ScriptedPreparer

CELL = Cell()
PLANNER = LearnedPlanner(CELL)
MIDDLE, EYE = np.array([0.68, 0.0]), np.array([0.68, 0.0, 1.0])
CLOSE_SLEEVES = [
    (0.20, -0.33), (0.21, -0.30), (0.27, -0.29), (0.30, -0.05), (0.28, 0.15), (0.22, 0.27),
    (0.08, 0.33), (0.0, 0.31),
]  # fmt: skip
GAPLESS_SHORTS = [(0.0, -0.2), (0.19, -0.21), (0.23, -0.05), (0.26, 0.17), (0.0, 0.21)]
TOWEL = shapely.box(0.5, -0.3, 0.86, 0.3)


def laid(half, yaw):
    whole = np.vstack([half, np.array(half)[::-1] * [-1, 1]])
    return shapely.Polygon(turned(whole, yaw) + MIDDLE).buffer(0)


def view_of(cloth, unseen=None):
    """From overhead, with a pixel every 5 mm, but for those in `unseen`."""
    rng = np.random.default_rng(0)
    places = np.mgrid[0.1:1.3:0.005, -0.7:0.7:0.005].reshape(2, -1).T
    places = places[~shapely.contains_xy(unseen, *places.T)]
    on = shapely.contains_xy(cloth, *places.T)
    dense = np.column_stack([places, TABLE_Z + 0.0025 * on + rng.normal(0, 0.002, len(on))])
    points = dense[on][spread_out(dense[on], 3072)]
    state = RobotState(0.0, CELL.model.home, hands_in(CELL, CELL.model.home))
    table, garment = np.array([0, 0, TABLE_Z]), np.ones(len(points), bool)
    return Observation(0.0, state, points, garment, table, dense, dense[:0], EYE)


def refusal_of(view):
    with pytest.raises(FoldBackError) as refusal:
        PLANNER.plan(Task(garment="towel"), view)
    assert refusal.value.code == ErrorCode.UNFAMILIAR_GARMENT
    return refusal.value.message


@pytest.mark.parametrize(
    ("half", "yaw", "category"),
    [(CLOSE_SLEEVES, np.pi / 2, "long-tshirt"), (GAPLESS_SHORTS, 0.0, "pants")],
)
def test_limbs_that_leave_no_gap_are_recognised_and_picked_on_the_cloth(half, yaw, category):
    cloth = laid(half, yaw)
    found, task = recognise(view := view_of(cloth)), Task(garment=category)
    assert (found.category, found.doubt()) == (category, None)
    assert found.yaw == pytest.approx(yaw, abs=0.1)
    actions = PLANNER.plan(task, view).actions
    first = find_key_actions(actions, task.method.windows)[0]
    assert shapely.contains_xy(cloth, *actions[first.steps, first.arms, :2].T).all()


def test_a_small_flat_cloth_is_not_flattened_but_refused_as_too_small():
    view = view_of(shapely.box(0.63, -0.175, 0.73, 0.175))
    assert ScriptedPreparer(CELL).prepare(Task(garment="towel"), view, "fold", []).kind == "ready"
    assert "too small" in refusal_of(view)


def test_a_towel_that_is_too_large_to_lie_within_reach_is_called_too_large():
    assert "too large" in refusal_of(view_of(shapely.box(0.15, -0.35, 1.2, 0.35)))


def test_a_towel_whose_end_is_beyond_the_image_is_out_of_view():
    assert "out of the camera's view" in refusal_of(view_of(TOWEL, shapely.box(0, 0.25, 2, 1)))


def test_table_without_depth_beside_a_whole_towel_is_no_reason_to_refuse_it():
    view = view_of(TOWEL, shapely.box(0.45, 0.3, 0.9, 0.45))
    assert len(PLANNER.plan(Task(garment="towel"), view).actions) > 40


def test_a_missing_part_is_put_down_to_the_depth_or_to_the_arm_that_hides_it():
    view = view_of(TOWEL, shapely.box(0.4, 0.0, 0.95, 0.4))
    assert "gives no depth" in refusal_of(view)
    shadow = np.mgrid[0.4:0.95:0.01, 0:0.4:0.01, TABLE_Z : TABLE_Z + 1].reshape(3, -1).T
    assert "an arm hides" in refusal_of(replace(view, robot=(shadow + EYE) / 2))
