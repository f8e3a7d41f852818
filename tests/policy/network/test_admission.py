"""What the policies accept, and what they refuse before any motion."""

from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task
from foldback_garments.categories import CATEGORIES
from foldback_garments.recognition import recognise
from foldback_policy.model_files import load_policy
from foldback_policy.planner import LearnedPlanner
from support.simulated_views import Bench

PLANNER = LearnedPlanner(Cell())


def refusal_of(garment, view):
    with pytest.raises(FoldBackError) as refusal:
        PLANNER.plan(Task(garment=garment), view)
    assert refusal.value.code == ErrorCode.UNFAMILIAR_GARMENT
    return refusal.value.message


@pytest.mark.parametrize("garment", CATEGORIES)
def test_the_extremes_of_size_are_planned_for(garment):
    category = CATEGORIES[garment]
    sizes = product(category.width, category.length) if category.length else None
    for seed, size in enumerate(sizes or zip(category.width, category.width, strict=True)):
        view = Bench(garment=garment, seed=seed, size=size).look()
        assert len(PLANNER.plan(Task(garment=garment), view).actions) > 40


@pytest.mark.parametrize("rotate", [90, 180, 215])
def test_a_childs_tshirt_is_planned_for_any_way_round_from_the_low_camera(rotate):
    view = Bench(garment="tshirt", seed=1, size=(0.55, 0.45), rotate=rotate, camera="usual").look()
    assert len(PLANNER.plan(Task(garment="tshirt"), view).actions) > 40


@pytest.mark.parametrize(("asked", "laid"), list(permutations(["towel", "pants", "tshirt"], 2)))
def test_another_category_is_refused_by_its_outline(asked, laid):
    refusal = refusal_of(asked, Bench(garment=laid, seed=1).look())
    assert "its outline is that of" in refusal
    assert "the table's colour" in refusal


def test_shorts_with_next_to_no_gap_between_their_legs_are_planned_for():
    view = Bench(garment="pants", seed=47222).look()
    assert recognise(view).family == "pants"
    assert len(PLANNER.plan(Task(garment="pants"), view).actions) > 40


@pytest.mark.parametrize(
    ("size", "cause"), [((0.15, 0.5), "too small"), ((0.6, 0.95), "too large")]
)
def test_cloth_of_a_strange_size_is_refused(size, cause):
    assert cause in refusal_of("towel", Bench(size=size, rotate=0).look())


def test_a_garment_out_of_reach_is_refused():
    view = Bench(garment="napkin").look()
    far = replace(view, points=view.points + np.array([0.42, 0, 0]))
    assert "out of reach" in refusal_of("napkin", far)


def test_a_garment_that_the_camera_sees_only_in_part_is_refused():
    view = Bench(garment="long-tshirt", size=(1.05, 0.7), rotate=180, camera="usual").look()
    assert "out of the camera's view" in refusal_of("long-tshirt", view)


def test_a_step_policy_refuses_a_silhouette_unlike_its_own():
    policy = load_policy("towel", Path(__file__).parents[2] / "fixtures/model_v1")
    with pytest.raises(FoldBackError, match="outline"):
        policy.admit(Bench(garment="pants").look(), "towel")
