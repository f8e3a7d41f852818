"""What the shipped policies accept, and what they refuse before any motion."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.settings import Task
from foldback_policy.model_files import shipped_garments
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.planner import LearnedPlanner
from foldback_sim.cell.categories import CATEGORIES
from support.simulated_views import Bench


def refusal_of(garment, view):
    with pytest.raises(FoldBackError) as refusal:
        LearnedPlanner(Cell()).plan(Task(garment=garment), view)
    assert refusal.value.code == ErrorCode.UNFAMILIAR_GARMENT
    return refusal.value.message


@pytest.mark.parametrize("garment", shipped_garments())
def test_the_extremes_of_size_and_pose_are_planned_for(garment):
    category, planner = CATEGORIES[garment], LearnedPlanner(Cell())
    sizes = product(category.width, category.length) if category.length else None
    for seed, size in enumerate(sizes or zip(category.width, category.width, strict=True)):
        turn = min(category.turn, 44) * (-1) ** seed
        view = Bench(garment=garment, seed=seed, size=size, rotate=turn).look()
        assert len(planner.plan(Task(garment=garment), view).actions) > 40


# A shirt's collar and curved hem leave its box less sharply defined.
@pytest.mark.parametrize(
    ("garment", "degrees"), [("pants", 3), ("tshirt", 3), ("shirt", 8), ("long-tshirt", 3)]
)
def test_the_frame_follows_a_garments_symmetry(garment, degrees):
    for seed in range(3):
        bench = Bench(garment=garment, seed=seed)
        error = np.degrees(GarmentFrame.around(bench.look()).yaw - bench.world.garment.yaw)
        assert abs((error + 45) % 90 - 45) < degrees


@pytest.mark.parametrize(("asked", "laid"), list(permutations(["towel", "pants", "tshirt"], 2)))
def test_another_category_is_refused_by_its_outline(asked, laid):
    assert "outline" in refusal_of(asked, Bench(garment=laid).look())


def test_a_tshirt_with_its_neck_toward_the_robot_is_refused():
    assert "usual way round" in refusal_of("tshirt", Bench(garment="tshirt", rotate=180).look())


@pytest.mark.parametrize(("start", "stages"), [("flat", 2), ("wrinkled", 3)])
def test_only_a_wrinkled_napkin_gets_a_stage_to_flatten_it(start, stages):
    view, task = Bench(garment="napkin", seed=3, start=start).look(), Task(garment="napkin")
    plan = LearnedPlanner(Cell()).plan(task, view)
    assert len(stages_of(find_key_actions(plan.actions, task.method.windows))) == stages


def test_cloth_of_a_strange_size_is_refused():
    assert "short side" in refusal_of("towel", Bench(size=(0.15, 0.5)).look())


def test_a_garment_out_of_reach_is_refused():
    view = Bench(garment="napkin").look()
    far = replace(view, points=view.points + np.array([0.3, 0, 0]))
    assert "out of reach (centre x" in refusal_of("napkin", far)
