"""`foldback laundry`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_core.errors import ErrorCode, bad_input
from foldback_core.events import Event, Observer
from foldback_core.laundry.tally import Handled
from foldback_sim.scene import MIXED, MOST_PILED, Scene
from foldback_tools.commands import options
from foldback_tools.commands.scene_options import with_scene
from foldback_tools.trials.workers import use_one_thread

_TOLD = ("preparing", "recognised", "finished")


def _tell(event: Event) -> None:
    if event.kind in _TOLD:
        typer.echo(f"{event.stamp:6.1f} s  {event.message}")


def _tell_garment(handled: Handled) -> None:
    where = "is on the stack" if handled.stacked else "is with the rejects"
    typer.echo(f"{handled.ended:6.1f} s  garment {handled.number} {where}")


@with_scene(garment=MIXED, start="crumpled")
def laundry(
    scene: Scene,
    count: Annotated[int, typer.Option(metavar="N", help="The garments in the pile.")] = 4,
    method: options.MethodName = None,
    planner: options.Planner = "",
    overrides: options.Overrides = None,
    model: options.Model = None,
    ros: Annotated[bool, typer.Option("--ros", help="Fold across separate ROS 2 nodes.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an animation, and each fold's log.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Fold a simulated pile onto a stack, and score the result.

    With `--garment mixed`, the seed draws each category and the robot recognises it.

    Keys: `count`, `stacked_neat`, `stacked_untidy`, `seconds` (simulated), `contacts`, `put_back`,
    `error_code` and `message`. `results` has each garment from the top of the pile down: its true
    `category`, `place`, `neat`, `fold_error`, `protrusion` and `height`; and, if the robot finished
    with it, the `garment` that it was taken for, `judged_neat`, `seconds`, `error_code` and
    `message`. The exit status is 1 if the work ended before the pile was gone.
    """
    if not 1 <= count <= MOST_PILED:
        raise bad_input(f"--count is {count}, and a simulated pile has 1 to {MOST_PILED} garments")
    scene = Scene.parse(scene.model_dump() | {"pile": count}, "bad flag")
    task = scene.task(options.method_from(method, planner, overrides))
    use_one_thread()
    from foldback_tools.trials.laundry import laundry_result, pile_across_nodes, pile_here

    observers: list[Observer] = [] if as_json else [_tell]
    on_garment = (lambda handled: None) if as_json else _tell_garment
    run = pile_across_nodes if ros else pile_here
    outcome, score = run(scene, task, model, out, observers, on_garment, planner)
    result = {"simulated": True, **laundry_result(outcome, score)}
    if not as_json:
        neat = f"{result['stacked_neat']} of {count} simulated garments lie neat on the stack"
        typer.echo(f"Result: {neat}.\n")
    options.emit(result, as_json)
    raise typer.Exit(int(outcome.code != ErrorCode.NONE))
