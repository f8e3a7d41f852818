"""The shipped policy plans the fold that is asked for."""

from pathlib import Path

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task, method_named
from foldback_garments.folds.creases import Crease
from foldback_garments.folds.expectation import Expectation, carries_of
from foldback_garments.outline import least_box
from foldback_policy.planner import LearnedPlanner
from support.simulated_views import Bench

PLANNER = LearnedPlanner(Cell())
FIXTURES = Path(__file__).parents[2] / "fixtures"
CORNERS_IN = "stages: [{bring: corner_0, to: [0.5, 0.4]}, {flap: top, at: 0.4}]"


@pytest.fixture(scope="module")
def towel():
    return Bench(seed=3, rotate=10, size=(0.45, 0.6))


def folded_size(bench, plan):
    """By the plan's picks and places alone."""
    garment = bench.world.garment
    expected = Expectation(garment.on_table(garment.outline), np.zeros((0, 2, 2)))
    for carries in carries_of(plan.actions):
        expected = expected.after(carries)
    return least_box(np.array(expected.shape.exterior.coords))


@pytest.mark.parametrize("method", ["foldback", "foldback-paper", "scripted"])
@pytest.mark.parametrize(
    ("asked", "size"),
    [({}, (0.225, 0.3)), ({"fold": "thirds"}, (0.15, 0.3)), ({"fit": (0.35, 0.5)}, (0.3, 0.45))],
)
def test_the_actions_make_the_fold_that_was_asked_for(towel, method, asked, size):
    plan = PLANNER.plan(Task(method=method_named(method), **asked), towel.look())
    assert folded_size(towel, plan) == pytest.approx(size, abs=0.025)


def test_each_place_is_its_picks_mirror_image_over_a_labs_own_crease(towel, tmp_path):
    (path := tmp_path / "ours.yaml").write_text(CORNERS_IN)
    plan = PLANNER.plan(Task(fold=str(path)), towel.look())
    for carries, line in zip(carries_of(plan.actions), plan.creases, strict=True):
        for carry in carries:
            assert Crease(*line).mirror(carry.pick) == pytest.approx(carry.place, abs=0.015)


@pytest.mark.parametrize("garment", ["hoodie", "sleeveless", "skirt", "other"])
def test_more_laundry_is_folded_to_under_half_its_size(garment):
    bench = Bench(garment=garment, seed=1)
    plan = PLANNER.plan(Task(garment=garment), bench.look())
    assert folded_size(bench, plan).prod() < 0.35 * bench.world.garment.shape.size.prod()


def test_a_missing_landmark_is_refused_before_the_first_view(tmp_path):
    (path := tmp_path / "ours.yaml").write_text(CORNERS_IN)
    with pytest.raises(FoldBackError, match="corner_0, which the category pants lacks"):
        PLANNER.ingest_settings(Task(garment="pants", fold=str(path)))


@pytest.mark.parametrize(("model", "method"), [("model_v3", "foldback"), (None, "dp3")])
def test_a_model_that_knows_one_fold_refuses_another(model, method):
    planner = LearnedPlanner(Cell(), model and FIXTURES / model)
    with pytest.raises(FoldBackError, match="knows only the fold that it learned") as refusal:
        planner.ingest_settings(Task(method=method_named(method), fold="thirds"))
    assert refusal.value.code == ErrorCode.BAD_INPUT
