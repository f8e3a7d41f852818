"""The paths by which a garment is lifted, laid out and dragged."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.robot.motion import hand_span
from foldback_core.types import GRIPPER
from foldback_policy.preparation.dragging import drags
from foldback_policy.preparation.flatten.lay_path import Lay
from foldback_policy.preparation.motions import PRESS, first_safe, highest_lift
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from support.lagging_arms import AT_HOME

PICKS = np.array([[0.8, -0.1, PRESS], [0.8, 0.1, PRESS]])
LOFTY = Cell.parse({"limits": {"workspace": {"low": (0.22, -0.7, -0.3), "high": (1.13, 0.7, 0.8)}}})


def held_steps(cell, length=0.85, depth=0.7):
    lay = Lay(PICKS, PICKS[:, :2], 0.5, length, depth, highest_lift(cell))
    actions, _ = first_safe(lay.carries(), SimpleNamespace(state=AT_HOME), cell, [])
    return actions[actions[..., GRIPPER].all(axis=1)]


def test_a_lift_is_as_high_as_the_cell_file_allows_and_no_higher():
    assert 0.4 < held_steps(Cell())[..., 2].max() <= Cell().limits.workspace.high[2]
    assert held_steps(LOFTY)[..., 2].max() > TABLE_Z + 0.85


def test_the_simulated_cell_has_a_real_cells_limits():
    assert World(Scene()).cell.limits == Cell().limits


def test_the_hands_part_to_the_span_and_no_farther():
    spans = hand_span(held_steps(Cell()))
    assert (spans[0], spans[-1], spans.max()) == pytest.approx((0.2, 0.5, 0.5))


@pytest.mark.parametrize(("depth", "axis"), [(0.7, 0), (0.95, 1)])
def test_cloth_that_is_longer_than_the_table_is_deep_is_laid_along_it(depth, axis):
    middles = held_steps(Cell(), depth, depth)[..., :3].mean(axis=1)
    stroke = middles[-1] - middles[middles[:, 2].argmax()]
    assert abs(stroke[:2]).argmax() == axis


@pytest.mark.parametrize(("length", "overhang", "tension"), [(0.9, 0.09, 0.02), (0.4, 0.016, 0)])
def test_only_a_long_side_is_dragged_inside_its_corners_and_taut(length, overhang, tension):
    towel = shapely.box(0.3, -length / 2, 0.6, length / 2)
    carry = next(drags(towel, lambda edge, _: abs(edge[:, 0].min() - 0.5), False))
    spans = np.linalg.norm(np.diff(carry.waypoints, axis=1), axis=2)[:, 0]
    assert spans[0] == pytest.approx(length - 2 * overhang, abs=0.001)
    assert spans[1:] == pytest.approx(spans[0] + tension)
