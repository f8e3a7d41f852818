import numpy as np
import pytest

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.types import GRIPPER, POSITION
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes, stage_actions
from foldback_policy.inference.easing import eased
from foldback_policy.inference.screening import onward_check
from support.lagging_arms import AT_HOME

CHECK = onward_check(AT_HOME, 0)


def ends_brought_to(gap):
    """Each hand lays one end of a strip, and they let go `gap` apart."""
    ends = {
        arm: Ends(np.array([0.66, side * 0.35, PICK_Z]), np.array([0.66, side * gap / 2]))
        for arm, side in enumerate((1, -1))
    }
    return stage_actions(AT_HOME.hands[:, POSITION], ends, searched_shapes()["ends"], False)


def test_a_plan_with_room_to_spare_is_left_alone():
    actions = ends_brought_to(0.2)
    assert eased(actions, (0, 0), Cell(), CHECK) == (actions, None)


def test_an_arm_that_cannot_quite_reach_across_leans_and_keeps_its_path():
    ends = {
        arm: Ends(np.array([x, 0.3, PICK_Z]), np.array([x, -0.3]))
        for arm, x in enumerate((0.65, 0.35))
    }
    actions = stage_actions(AT_HOME.hands[:, POSITION], ends, searched_shapes()["ends"], False)
    assert "out of reach" in CHECK(actions, Cell())
    result, problem = eased(actions, (0, 0), Cell(), CHECK)
    assert problem is None and CHECK(result, Cell()) is None
    assert result[..., POSITION] == pytest.approx(actions[..., POSITION])
    assert np.array_equal(result[..., GRIPPER], actions[..., GRIPPER])


def test_what_no_lean_can_mend_is_refused_with_its_cause():
    actions = ends_brought_to(0.2)
    actions[11, 0, 2] = TABLE_Z - 0.1
    assert "below the table" in eased(actions, (0, 0), Cell(), CHECK)[1]
