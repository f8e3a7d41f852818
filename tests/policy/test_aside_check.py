import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.motion import hands_in
from foldback_core.settings import Task
from foldback_core.types import Observation, RobotState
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
