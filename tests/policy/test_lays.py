"""The paths by which a garment is lifted, laid out and dragged."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.robot.motion import hand_span
from foldback_core.types import GRIPPER
from foldback_policy.preparation.dragging import drags
from foldback_policy.preparation.grips import Side, staggered
from foldback_policy.preparation.lays import toward_the_robot
from foldback_policy.preparation.motions import first_safe
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from support.lagging_arms import AT_HOME

SIDE = Side(np.array([[0.8, -0.25], [0.8, 0.25]]))
LOFTY = Cell.parse({"limits": {"workspace": {"low": (0.22, -0.7, -0.3), "high": (1.13, 0.7, 0.8)}}})


def held_steps(side, cell):
    actions, _ = first_safe(toward_the_robot(side, 0.75), SimpleNamespace(state=AT_HOME), cell, [])
    return actions[actions[..., GRIPPER].all(axis=1)]


def test_a_lift_is_as_high_as_the_cell_file_allows_and_no_higher():
    assert 0.4 < held_steps(SIDE, Cell())[..., 2].max() <= Cell().limits.workspace.high[2]
    assert held_steps(SIDE, LOFTY)[..., 2].max() > TABLE_Z + 0.85


def test_the_simulated_cell_has_a_real_cells_limits():
    assert World(Scene()).cell.limits == Cell().limits


@pytest.mark.parametrize("lead", [-0.15, 0.15])
def test_a_leading_hand_is_higher_in_the_air_and_ahead_on_the_table(lead):
    steps = held_steps(replace(SIDE, lead=lead), Cell())
    second_less_first = steps[:, 0, :3] - steps[:, 1, :3]
    assert second_less_first[steps[..., 2].sum(axis=1).argmax(), 2] == pytest.approx(lead, abs=0.01)
    assert second_less_first[-1, 0] == pytest.approx(-lead, abs=0.01)
    assert hand_span(steps).max() < SIDE.span + 0.05


def test_the_hand_on_a_sleeve_leads_so_that_the_body_hangs_straight():
    top = shapely.box(0.4, -0.3, 0.8, 0.3) | shapely.box(0.8, 0.15, 0.95, 0.3)
    side = staggered(Side(np.array([[0.78, -0.28], [0.93, 0.28]])), top)
    assert side.lead == pytest.approx(0.15, abs=0.04)


@pytest.mark.parametrize(("length", "overhang", "tension"), [(0.9, 0.09, 0.02), (0.4, 0.016, 0)])
def test_only_a_long_side_is_dragged_inside_its_corners_and_taut(length, overhang, tension):
    towel = shapely.box(0.3, -length / 2, 0.6, length / 2)
    carry = next(drags(towel, lambda edge, _: abs(edge[:, 0].min() - 0.5), False))
    spans = np.linalg.norm(np.diff(carry.waypoints, axis=1), axis=2)[:, 0]
    assert spans[0] == pytest.approx(length - 2 * overhang, abs=0.001)
    assert spans[1:] == pytest.approx(spans[0] + tension)
