from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.motion import hands_in
from foldback_core.settings import Task
from foldback_core.types import GRIPPER, Observation, RobotState
from foldback_policy.preparation.motions import ends_of
from foldback_policy.preparation.preparer import ScriptedPreparer

NOTHING = np.zeros((0, 3))
both_robots = pytest.mark.parametrize("robot", ["baxter", "ur5e-pair"])


def first_step(robot, aside, put_aside=True):
    cell = Cell.parse({"robot": robot, "aside": aside})
    state = RobotState(0.0, cell.model.home, hands_in(cell, cell.model.home))
    table, camera = np.array(cell.table), np.array(cell.camera.position)
    view = Observation(0.0, state, NOTHING, np.zeros(0, bool), table, NOTHING, NOTHING, camera)
    return ScriptedPreparer(cell).prepare(Task(put_aside=put_aside), view, "fold", [])


@both_robots
@pytest.mark.parametrize("aside", [(0.68, 0.52), (0.68, -0.52), (0.45, 0.5), (0.68, 0.0)])
def test_a_place_within_reach_is_accepted(robot, aside):
    assert first_step(robot, aside).kind == "ready"


@both_robots
@pytest.mark.parametrize("aside", [(0.68, 0.9), (0.68, -0.69), (1.5, 0.0), (-0.68, 0.52)])
def test_a_place_out_of_reach_is_refused_before_the_first_step(robot, aside):
    with pytest.raises(FoldBackError, match="neither arm can drag a fold to `aside`") as refusal:
        first_step(robot, aside)
    assert refusal.value.code == ErrorCode.BAD_INPUT
    assert first_step(robot, aside, put_aside=False).kind == "ready"


def test_a_place_inside_the_workspace_can_be_out_of_reach():
    with pytest.raises(FoldBackError, match="neither arm"):
        first_step("ur5e-pair", (1.08, 0.0))


def patch(x, y, deep, wide):
    xs, ys = np.mgrid[-deep / 2 : deep / 2 : 0.005, -wide / 2 : wide / 2 : 0.005].reshape(2, -1)
    return np.column_stack([x + xs, y + ys, np.full(len(xs), TABLE_Z + 0.01)])


def step_for(fold, aim="aside", thing=NOTHING, other_cloth=NOTHING, aside=(0.68, 0.52)):
    cell = Cell.parse({"aside": aside})
    state = RobotState(0.0, cell.model.home, hands_in(cell, cell.model.home))
    points, pieces = (
        np.vstack([fold, other_cloth]),
        np.repeat([1, 2], [len(fold), len(other_cloth)]),
    )
    table, camera = np.array(cell.table), np.array(cell.camera.position)
    view = Observation(0.0, state, points, pieces == 1, table, points, NOTHING, camera)
    view = replace(view, pieces=pieces, obstacles=thing)
    return ScriptedPreparer(cell).prepare(Task(put_aside=True), view, aim, [])


@pytest.mark.parametrize("side", [1, -1])
def test_a_wide_fold_goes_by_its_leading_side_and_is_held_up_until_it_is_there(side):
    step = step_for(patch(0.6, 0, 0.3, 0.2), aside=(0.68, side * 0.52))
    picks, places = ends_of(step)
    assert np.allclose(np.sort(picks[:, 0]), (0.52, 0.68), atol=0.012)
    assert np.allclose(side * picks[:, 1], 0.07, atol=0.012)
    assert np.linalg.norm((places - picks).mean(axis=0) - (0.08, side * 0.52)) < 0.1
    held = step.actions[step.actions[..., GRIPPER].all(axis=1), 0, :3]
    gone, left = (np.linalg.norm(held[:, :2] - end[0], axis=1) for end in (picks, places))
    assert (held[(gone > 0.03) & (left > 0.03), 2] > TABLE_Z + 0.025).all()


def test_a_long_narrow_fold_goes_by_one_hand_as_far_as_that_can_take_it():
    picks, places = ends_of(step_for(patch(0.68, 0, 0.15, 0.6)))
    assert np.isnan(picks[1]).all() and 0.5 < places[0, 1] < 0.7


def test_a_fold_that_lies_there_is_left():
    assert step_for(patch(0.68, 0.47, 0.2, 0.2)).kind == "ready"


@pytest.mark.parametrize("what", ["thing", "other_cloth"])
@pytest.mark.parametrize(("aim", "y"), [("fold", 0.52), ("aside", 0.52), ("aside", 0.3)])
def test_a_thing_or_an_earlier_fold_there_or_in_the_way_is_refused_with_its_place(what, aim, y):
    with pytest.raises(FoldBackError, match=rf"\(0.7\d, {y:.2f}\) m") as refusal:
        step_for(patch(0.68, 0, 0.25, 0.2), aim, **{what: patch(0.72, y + 0.003, 0.08, 0.08)})
    assert refusal.value.code == ErrorCode.FOREIGN_OBJECT


def test_a_thing_beside_the_way_is_passed():
    assert step_for(patch(0.68, 0, 0.25, 0.2), thing=patch(1.0, 0.2, 0.08, 0.08)).kind == "aside"
