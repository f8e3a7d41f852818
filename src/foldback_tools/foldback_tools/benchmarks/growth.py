"""How time and memory grow at ten times the points, and at ten times a plan's length."""

import tracemalloc
from functools import partial
from itertools import accumulate

import numpy as np
import torch

from foldback_core.robot.motion import check_motion
from foldback_core.settings import IngestSettings, Method
from foldback_core.types import GRIPPER
from foldback_garments.routes.goals import StageGoal
from foldback_policy.model_files import load_policy
from foldback_policy.network.fold_frame import FoldFrame
from foldback_policy.network.staged.template import TOKENS
from foldback_sim.cell.optics.camera import WIDTH
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.clouds import first_view
from foldback_tools.benchmarks.folds import TimedFold
from foldback_tools.benchmarks.timing import Figures, Job, Timer

_TIMES = 10
_SEED = 500_000
_DRAG = 0.1  # m


def _ingest(fold: TimedFold, times: int) -> Job:
    """Both the frame's points and the sample's grow."""
    settings = IngestSettings(points=times * IngestSettings().points)
    scene = Scene(garment=fold.task.garment, seed=_SEED)
    return first_view(scene, settings, round(WIDTH * times**0.5))[2]


def _decoding(fold: TimedFold, times: int) -> Job:
    """One pass over a batch of candidates. No fold has so many stages, so these drag to and fro."""
    (view, plan), policy = fold.first_refinement, load_policy(fold.task.garment)
    tokens = np.tile(plan.tokens, (Method().candidates, 1, times))
    frame = FoldFrame.unpack(plan.context)
    goals = [StageGoal.first(frame.edge)]
    for index in range(tokens.shape[2] // TOKENS):
        goals.append(goals[-1].then(np.array([(-1) ** index * _DRAG, 0])))
    longer = frame.with_goals(goals[1:])
    return lambda: policy.conditioned(longer, view, view.state.hands, 0).decode(tokens)


def _motion_check(fold: TimedFold, times: int) -> Job:
    """Of the plan's poses, run forth and back."""
    observation, plan = fold.first_refinement
    ahead = plan.actions[plan.cursor :].copy()
    ahead[..., GRIPPER] = 0
    actions = np.concatenate([ahead[:: (-1) ** lap] for lap in range(times)])
    return partial(check_motion, actions, observation.state, fold.cell)


def _peak_bytes(job: Job) -> int:
    """The most that arrays held at once, plus the most that tensors did."""
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        job()
    changes = sorted(
        (e.start_ns(), e.nbytes())
        for e in profile.kineto_results.events()
        if e.name() == "[memory]"
    )
    tracemalloc.start()
    try:
        job()
        arrays = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return arrays + max(accumulate((size for _, size in changes), initial=0))


def growth_figures(fold: TimedFold, timer: Timer) -> Figures:
    figures: Figures = {}
    for name, make in (("ingest", _ingest), ("decode", _decoding), ("motion_check", _motion_check)):
        usual, large = make(fold, 1), make(fold, _TIMES)
        seconds = timer({job: job for job in (usual, large)})
        figures[f"{name}_time_growth"] = seconds[large] / seconds[usual]
        figures[f"{name}_memory_growth"] = _peak_bytes(large) / _peak_bytes(usual)
    return figures
