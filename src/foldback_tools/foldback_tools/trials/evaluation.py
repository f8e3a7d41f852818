"""Many simulated folds, on every core."""

from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from foldback_core.formats.files import require_writable, write_atomically
from foldback_core.formats.fold_log import FoldLog
from foldback_core.roles import MakePlanner
from foldback_core.settings import Method
from foldback_policy.planner import LearnedPlanner
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import LANDMARK_TOLERANCE
from foldback_tools.trials.fold_result import fold_result
from foldback_tools.trials.metrics import summarize, tally
from foldback_tools.trials.trial import Trial, run_trial
from foldback_tools.trials.workers import run_all


def result_of(trial: Trial) -> dict[str, Any]:
    """A finished trial's score, and its counts for the metrics."""
    stages_done = [error <= LANDMARK_TOLERANCE for error in trial.score.landmark_errors]
    return {
        "seed": trial.world.scene.seed,
        **fold_result(trial.outcome, trial.score.as_dict()),
        "failures": [grasp.failure for grasp in trial.world.grasps.log if grasp.failure],
        "counts": tally(trial.world.grasps.log, trial.events, stages_done),
    }


def trial_result(
    method: Method,
    model: Path | None,
    scene: Scene,
    planner: MakePlanner = LearnedPlanner,
    paper_metrics: bool = True,
    put_aside: bool = False,
    logged: bool = False,
) -> dict[str, Any]:
    """Fold once, and return the `result_of` that trial.

    If `logged`, the log's bytes are under `log`, since a worker may be on another machine.
    """
    # The task keeps its default seed: the scene's would tell the planner all about the garment.
    task = scene.task(method, put_aside)
    with TemporaryDirectory() as scratch:
        logs = [FoldLog(Path(scratch, "fold.jsonl"), task, simulated=True)] if logged else []
        trial = run_trial(scene, task, model, logs, planner, paper_metrics)
        kept = {"log": logs[0].path.read_bytes()} if logs else {}
    return result_of(trial) | kept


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
    out: Path | None = None,
) -> dict[str, Any]:
    """The metrics of `trials` seeds from `scene.seed`, with each trial's own under `results`.

    The keys are those of `foldback eval --json`. The folder `out` gets each fold's log as it ends,
    named by the run's start and the seed.
    """
    if out:
        require_writable(out)
    scenes = [scene.model_copy(update={"seed": scene.seed + i}) for i in range(trials)]
    work = partial(
        trial_result,
        method,
        model and model.absolute(),
        planner=planner,
        paper_metrics=paper_metrics,
        put_aside=put_aside,
        logged=out is not None,
    )
    results, stem = [], f"fold-{datetime.now():%Y%m%d-%H%M%S-%f}"
    for result in tqdm(run_all(work, scenes, workers, ray), "trials", trials):
        if out:
            write_atomically(path := out / f"{stem}-seed-{result['seed']}.jsonl", result["log"])
            result["log"] = str(path)
        results.append(result)
    return {"simulated": True, "method": method.name, **summarize(results), "results": results}
