"""`foldback fold`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from foldback_core.events import Event, Observer, Outcome
from foldback_core.settings import Task
from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.commands.folding.result_text import print_fold
from foldback_tools.commands.scene_options import with_scene
from foldback_tools.trials.fold_result import fold_result
from foldback_tools.trials.workers import use_one_thread

_TOLD = (
    *("preparing", "recognised", "planned", "judged", "rolled_back", "repaired", "stage_done"),
    *("inspected", "mending", "verdict", "parking"),
)


def _tell(event: Event) -> None:
    if event.kind in _TOLD:
        typer.echo(f"{event.stamp:6.1f} s  {event.message}")


def _fold_here(
    scene: Scene,
    task: Task,
    model: Path | None,
    out: Path | None,
    observers: list[Observer],
    planner: str,
) -> tuple[Outcome, dict[str, Any], list[dict[str, Any]]]:
    from foldback_core.formats.fold_log import FoldLog
    from foldback_policy.outside.loading import planner_named
    from foldback_sim.scoring.pictures import write_pictures
    from foldback_tools.trials.trial import run_trial

    log = [FoldLog(out / "fold.jsonl", task, simulated=True)] if out else []
    trial = run_trial(scene, task, model, [*observers, *log], planner_named(planner))
    if out:
        write_pictures(trial.world, trial.events, out)
    return trial.outcome, trial.score.as_dict(), trial.events


@with_scene()
def fold(
    scene: Scene,
    method: options.MethodName = None,
    planner: options.Planner = "",
    overrides: options.Overrides = None,
    model: options.Model = None,
    put_aside: options.PutAside = False,
    ros: Annotated[bool, typer.Option("--ros", help="Fold across separate ROS 2 nodes.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an animation, pictures and the log.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Fold one simulated garment with the learned policy, and score the result.

    Keys: `neat`, `judged_neat`, `quality`, `garment`, `fold_error`, `protrusion`, `height`,
    `contacts`, `seconds` (simulated), `retries`, `events`, `error_code` and `message`; and the
    paper's `success`, `stages_completed`, `stages_required` and `iou`.

    `--out` writes the log, `fold.gif`, `stills.png`, `mask.png` (the final mask over the
    reference's) and `cloth.npz`. That has the mesh as `flat` (V, 2) and `triangles`, where it ended
    as `final` (V, 3) in `base`, and as `ideal` (V, 2) the ideal fold that it passed by or else
    fitted best. The exit status is 1 if the fold is neither `neat` nor a `success`.
    """
    settings = options.method_from(method, planner, overrides)
    task = scene.task(settings, put_aside)
    use_one_thread()
    observers: list[Observer] = [] if as_json else [_tell]
    if ros:
        from foldback_tools.trials.ros_fold import fold_across_nodes

        outcome, score, events = fold_across_nodes(scene, task, model, out, observers, planner)
    else:
        outcome, score, events = _fold_here(scene, task, model, out, observers, planner)
    result = {"simulated": True, **fold_result(outcome, score)}
    if out:
        from foldback_sim.scoring.pictures import ANIMATION, MASK

        result |= {"animation": str(out / ANIMATION), "mask": str(out / MASK)}
    if as_json:
        options.emit(result | {"events": events}, as_json)
    else:
        print_fold(result)
    raise typer.Exit(0 if result["neat"] or result["success"] else 1)
