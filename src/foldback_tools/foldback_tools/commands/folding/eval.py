"""`foldback eval`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.commands.folding.result_text import print_evaluation
from foldback_tools.commands.scene_options import with_scene
from foldback_tools.trials.workers import use_one_thread


@with_scene()
def eval(
    scene: Scene,
    trials: Annotated[int, typer.Option(min=1, max=1_000_000, help="Folds, a seed each.")] = 50,
    method: options.MethodName = None,
    planner: options.Planner = "",
    overrides: options.Overrides = None,
    model: options.Model = None,
    put_aside: options.PutAside = False,
    workers: options.Workers = None,
    ray: options.Ray = None,
    neat_only: Annotated[
        bool, typer.Option("--neat-only", help="Skip the paper's metrics, and the fold they cost.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each fold's log, for `report DIR`.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure a method over many simulated folds, from seed, seed + 1, and so on.

    Keys: `trials`, `neat`, each trial under `results`, and the rates below, which are null where
    they are undefined. `fs` is the share of successes, `sc` the completed stages over the required
    ones, and `iou` the mean overlap of the final mask with the reference's. Of the stages with a
    detected failure, `rs` were completed, and `frs` on the first retry. `det` is the share of
    injected slips and drops that were detected, and `pres` that of one-arm failures in which the
    other grasp held.

    `grasps` counts the closings of a gripper, and `failed_grasps` those that truly failed.
    `first_grasp_failure` is their share without retries. `monitor_caught` is the share of failed
    grasps that the monitor rejected, and `monitor_false_alarms` that of good ones.
    """
    settings = options.method_from(method, planner, overrides)
    use_one_thread()

    from foldback_policy.outside.loading import planner_named
    from foldback_tools.trials.evaluation import evaluate

    result = evaluate(
        scene,
        settings,
        trials,
        model,
        workers,
        planner_named(planner),
        ray,
        not neat_only,
        put_aside,
        out=out,
    )
    if as_json:
        options.emit(result, as_json)
    else:
        print_evaluation(result)
