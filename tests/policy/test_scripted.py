"""The classical peer, in the one fold loop."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task, method_named
from foldback_policy.planner import LearnedPlanner
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import run_trial
from support.simulated_views import Bench

SCRIPTED = method_named("scripted")


def test_it_folds_a_tshirt_neatly_and_retries_clear_of_a_slip():
    scene = Scene(garment="tshirt", size=(0.66, 0.55), slip="one", faults=False, seed=2)
    trial = run_trial(scene, Task(garment="tshirt", method=SCRIPTED), paper_metrics=False)
    assert trial.outcome.code == ErrorCode.NONE and trial.score.neat
    slipped = next(grasp for grasp in trial.world.grasps.log if grasp.failure)
    retry = next(
        g for g in trial.world.grasps.log if g.arm == slipped.arm and g.time > slipped.time
    )
    assert 0.025 <= np.linalg.norm((retry.position - slipped.position)[:2]) < 0.07


def test_it_aims_at_where_the_cloth_now_lies():
    view, planner, task = Bench(seed=3).look(), LearnedPlanner(Cell()), Task(method=SCRIPTED)
    plan = planner.plan(task, view)
    moved = replace(view, points=view.points + np.array([0.02, 0, 0]))
    refined = planner.refine(task, moved, replace(plan, cursor=4))
    assert (refined.actions - plan.actions)[[11, 28], :, 0] == pytest.approx(0.02, abs=0.004)


def test_it_refuses_a_garment_that_has_no_landmarks():
    with pytest.raises(FoldBackError, match=r"scripted folds napkin.*'apron'") as refusal:
        LearnedPlanner(Cell()).ingest_settings(Task(garment="apron", method=SCRIPTED))
    assert refusal.value.code == ErrorCode.UNKNOWN_GARMENT
