"""Repairs and refinements that real folds asked for, beside DP3's inference."""

from collections.abc import Sequence
from functools import partial
from statistics import mean

import numpy as np

from foldback_core.settings import Method
from foldback_learn.model_files import best_device
from foldback_policy.baselines.chunks import state_of
from foldback_policy.baselines.denoiser import PUBLISHED
from foldback_policy.baselines.diffusion import DiffusionShape, Dp3, Dp3Info
from foldback_policy.model_files import shipped_folder
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.planner import LearnedPlanner
from foldback_tools.benchmarks.folds import TimedFold
from foldback_tools.benchmarks.timing import Figures, Job, Timer

_DP3_SHAPES = {
    "dp3": DiffusionShape(widths=PUBLISHED, blocks=2, points=512),
    "simple_dp3": DiffusionShape(widths=(128, 256, 384), blocks=1, points=512),
}


def planner_jobs(fold: TimedFold) -> dict[str, list[Job]]:
    """The fold's calls again. A single candidate gets no second batch."""
    planner = LearnedPlanner(fold.cell)
    single = fold.task.model_copy(update={"method": Method(candidates=1, batches=1)})
    return {
        "repair": [partial(planner.repair, fold.task, *call) for call in fold.repairs],
        "repair_1": [partial(planner.repair, single, *call) for call in fold.repairs],
        "refine": [partial(planner.refine, fold.task, *fold.first_refinement)],
    }


def _dp3_inference(fold: TimedFold, shape: DiffusionShape) -> Job:
    """Random weights take as long as trained ones."""
    info = Dp3Info.read(shipped_folder("towel", "dp3")).model_copy(update={"architecture": shape})
    policy = Dp3(info).to(best_device()).eval().requires_grad_(False)
    observation, plan = fold.first_refinement
    frame = GarmentFrame.around(observation)
    state = state_of(frame.to_features(plan.actions[: plan.cursor]), frame.describe())
    return partial(policy.sample, policy.see(observation, frame), state, np.random.default_rng(0))


def planning_figures(folds: Sequence[TimedFold], timer: Timer) -> Figures:
    """Each of our times is the mean over the folds' calls."""
    kinds = {name: [_dp3_inference(folds[0], shape)] for name, shape in _DP3_SHAPES.items()}
    for fold in folds:
        for kind, jobs in planner_jobs(fold).items():
            kinds.setdefault(kind, []).extend(jobs)
    times = timer({job: job for jobs in kinds.values() for job in jobs})
    ms = {kind: 1e3 * mean(times[job] for job in jobs) for kind, jobs in kinds.items()}
    return {
        "repair_vs_dp3": ms["dp3"] / ms["repair"],
        "repair_8_vs_1": ms["repair"] / ms["repair_1"],
        "refine_vs_dp3": ms["dp3"] / ms["refine"],
        **{f"{kind}_ms": value for kind, value in ms.items()},
    }
