"""How time and memory grow at ten times the points, and at ten times a plan's length."""

import tracemalloc
from functools import partial
from itertools import accumulate

import numpy as np
import torch

from foldback_core.robot.motion import check_motion
from foldback_core.settings import IngestSettings, Method
from foldback_core.types import GRIPPER
from foldback_learn.model_files import best_device
from foldback_policy.model_files import load_policy
from foldback_policy.network.landmarks.model import LandmarkPolicy
from foldback_policy.network.staged.template import TOKENS
from foldback_sim.cell.optics.camera import WIDTH
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.clouds import first_view
from foldback_tools.benchmarks.folds import TimedFold
from foldback_tools.benchmarks.timing import Figures, Job, Timer

_TIMES, _SEED = 10, 500_000


def _ingest(fold: TimedFold, times: int) -> Job:
    """Both the frame's points and the sample's grow."""
    settings = IngestSettings(points=times * IngestSettings().points)
    scene = Scene(garment=fold.task.garment, seed=_SEED)
    return first_view(scene, settings, round(WIDTH * times**0.5))[2]


def _decoding(fold: TimedFold, times: int) -> Job:
    """One pass over a batch of candidates. No shipped model plans so far, so weights are random."""
    (observation, plan), info = fold.first_refinement, load_policy(fold.task.garment).info
    tokens = np.tile(plan.tokens, (Method().candidates, 1, times))
    shape = info.architecture.model_copy(update={"max_stages": tokens.shape[2] // TOKENS})
    policy = LandmarkPolicy(info.model_copy(update={"architecture": shape}))
    policy.to(best_device()).eval().requires_grad_(False)
    frame = policy.FRAME.unpack(plan.context)
    return partial(
        policy.conditioned(frame, observation, observation.state.hands, 0).decode, tokens
    )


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
