"""Whole folds with the shipped models, and what follows a failure."""

import numpy as np
import pytest

from foldback_core.errors import ErrorCode
from foldback_core.settings import Task, method_named
from foldback_core.types import GARMENTS
from foldback_garments.outline import turned
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import fold_in, run_trial

SIZES = {
    "napkin": (0.4, 0.4),
    "towel": (0.4, 0.6),
    "pants": (0.55, 0.5),
    "tshirt": (0.72, 0.66),
    "shirt": (0.66, 0.55),
    "long-tshirt": (0.9, 0.5),
}


@pytest.mark.parametrize("garment", GARMENTS)
def test_the_policy_folds_each_category_neatly(garment):
    """Each scene passes with room to spare, since processors round differently."""
    seed = {"long-tshirt": 4, "tshirt": 3, "towel": 3, "napkin": 3}.get(garment, 1)
    scene = Scene(garment=garment, seed=seed, size=SIZES[garment], faults=False)
    trial = run_trial(scene, Task(garment=garment), paper_metrics=False)
    assert (trial.outcome.code, trial.score.neat) == (ErrorCode.NONE, True)


def test_a_corner_dropped_in_the_carry_is_caught_and_picked_again():
    scene = Scene(seed=4, rotate=0, size=SIZES["towel"], drop="one", faults=False)
    trial = run_trial(scene, Task(), paper_metrics=False)
    assert [event["message"].count("dropped") for event in trial.events].count(1) == 1
    assert (trial.outcome.retries, trial.score.neat) == (1, True)


@pytest.fixture
def parked():
    """A towel whose second stage has failed, with no retries allowed."""
    world = World(Scene(rotate=0, size=SIZES["towel"], faults=False))

    def miss_after_stage_one(event):
        if event.kind == "stage_done":
            world.cloth.pinch = lambda *_: np.zeros((0, 2))

    task = Task(method=method_named("foldback", {"retries": 0}))
    outcome = fold_in(world, task, observers=[miss_after_stage_one]).outcome
    assert (outcome.code, outcome.stages_completed) == (ErrorCode.RETRIES_EXHAUSTED, 1)
    del world.cloth.pinch
    return world, outcome.checkpoint


def test_a_parked_fold_resumes_where_the_operator_has_put_the_garment(parked):
    world, checkpoint = parked
    centre, shift = world.garment.centre, (0.04, -0.05)
    flat = world.cloth.vertices[:, :2]
    flat[:] = turned(flat - centre, 0.25) + centre + shift
    world.advance(0.5)
    trial = fold_in(world, Task(), resume=checkpoint)
    assert trial.outcome.ran_to_its_end and trial.outcome.stages_completed == 2
    assert trial.score.neat and trial.outcome.quality > 0.3


def test_a_garment_that_was_unfolded_meanwhile_is_not_resumed(parked):
    world, checkpoint = parked
    world.cloth.vertices[:] = world.layouts[0]
    joints = world.joints.copy()
    world.advance(0.5)
    outcome = fold_in(world, Task(), resume=checkpoint).outcome
    assert outcome.code == ErrorCode.UNFAMILIAR_GARMENT
    assert world.joints == pytest.approx(joints, abs=0.01)
