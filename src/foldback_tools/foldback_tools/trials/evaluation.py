"""Many simulated folds, on every core."""

from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.roles import MakePlanner
from foldback_core.settings import Method, Task
from foldback_policy.planner import LearnedPlanner
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import LANDMARK_TOLERANCE
from foldback_tools.trials.fold_result import fold_result
from foldback_tools.trials.metrics import summarize, tally
from foldback_tools.trials.trial import run_trial
from foldback_tools.trials.workers import run_all


def trial_result(
    method: Method,
    model: Path | None,
    scene: Scene,
    planner: MakePlanner = LearnedPlanner,
    paper_metrics: bool = True,
    put_aside: bool = False,
) -> dict[str, Any]:
    """One fold's score, and its counts for the metrics."""
    # The task keeps its default seed: the scene's would tell the planner all about the garment.
    task = Task(garment=scene.asked, method=method, put_aside=put_aside)
    trial = run_trial(scene, task, model, planner=planner, paper_metrics=paper_metrics)
    stages_done = [error <= LANDMARK_TOLERANCE for error in trial.score.landmark_errors]
    return {
        "seed": scene.seed,
        **fold_result(trial.outcome, trial.score.as_dict()),
        "failures": [grasp.failure for grasp in trial.world.grasps.log if grasp.failure],
        "counts": tally(trial.world.grasps.log, trial.events, stages_done),
    }


def evaluate(
    scene: Scene,
    method: Method,
    trials: int,
    model: Path | None = None,
    workers: int | None = None,
    planner: MakePlanner = LearnedPlanner,
    ray: str | None = None,
    paper_metrics: bool = True,
    put_aside: bool = False,
) -> dict[str, Any]:
    """The metrics of `trials` seeds from `scene.seed`, with each trial's own under `results`."""
    scenes = [scene.model_copy(update={"seed": scene.seed + i}) for i in range(trials)]
    work = partial(
        trial_result,
        method,
        model and model.absolute(),
        planner=planner,
        paper_metrics=paper_metrics,
        put_aside=put_aside,
    )
    results = list(tqdm(run_all(work, scenes, workers, ray), "trials", trials))
    return {"simulated": True, "method": method.name, **summarize(results), "results": results}
