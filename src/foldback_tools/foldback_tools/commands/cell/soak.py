"""`foldback soak`"""

import math
from functools import partial
from typing import Annotated

import typer

from foldback_core.errors import bad_input
from foldback_ros.bringup.isolation import isolated
from foldback_ros.bringup.workspace import activate
from foldback_sim.scene import Scene
from foldback_tools.commands.options import AsJson, Model, Robot, emit, robot_from
from foldback_tools.commands.scene_options import Source


def soak(
    stops: Annotated[int, typer.Option(min=0, max=100_000, help="Folds to stop by a fault.")] = 200,
    cycles: Annotated[int, typer.Option(min=0, max=10_000, help="Starts of all the nodes.")] = 20,
    restarts: Annotated[
        int, typer.Option(min=0, max=100_000, help="Single nodes to kill and start again.")
    ] = 0,
    within: Annotated[
        float,
        typer.Option(min=0, max=60, help="Faults come within this many seconds of motion."),
    ] = 4.0,
    seed: Annotated[int, typer.Option(min=0, help="Draws the causes and their moments.")] = 0,
    model: Model = None,
    as_json: AsJson = False,
    robot: Robot = "baxter",
    source: Source = "topic",
) -> None:
    """Stop simulated folds by every cause, and look for late stops, hangs, orphans and leaks.

    For each stop it sends a towel goal at full speed, and provokes one cause at a seeded moment.
    For each restart it kills one node during a dry run, and starts it again. For each cycle it
    starts all the nodes, sends a dry run and ends them. A whole fold must succeed after the last
    stop, and after the last restart.

    The exit status is 1 for a wrong error code, a stop that is commanded over 100 ms after the
    executor could know, a last command that is not a measured pose, or arms that still move. It is
    also 1 if they move for over 0.5 s after a node's death, a visitor's entry or the camera's last
    frame, and for a hang, an orphan, or a node that grows by over 64 MB.
    """
    if math.isnan(within):
        raise bad_input("--within is not a number")
    from foldback_core.formats.cell_file import cell_of_robot

    scene = Scene.parse({"robot": robot_from(robot), "source": source}, "bad flag")
    activate()
    with isolated():  # Importing ROS loads the middleware that the environment names.
        from foldback_tools.cell.soak.causes import causes_for, draw_trials
        from foldback_tools.cell.soak.restarts import draw_restarts
        from foldback_tools.cell.soak.run import Soak, towel_graph

        causes = causes_for(cell_of_robot(robot).controlled)
        trials, kills = draw_trials(stops, within, seed, causes), draw_restarts(restarts, seed)
        report = Soak(partial(towel_graph, model, robot=scene.robot, source=scene.source)).run(
            trials, cycles, kills
        )
    emit(report, as_json)
    if not report["passed"]:
        raise typer.Exit(1)
