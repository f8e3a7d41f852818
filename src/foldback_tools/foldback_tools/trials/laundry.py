"""One simulated pile, in one process or across the ROS nodes, and its score."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from foldback_core.events import Observer
from foldback_core.laundry.logs import FoldLogs
from foldback_core.laundry.loop import fold_all
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_core.roles import MakePlanner
from foldback_core.settings import Task
from foldback_policy.outside.loading import planner_named
from foldback_policy.planner import LearnedPlanner
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.laundry import score_laundry
from foldback_sim.scoring.pictures import write_pictures
from foldback_tools.trials.event_notes import EventNotes
from foldback_tools.trials.fold_result import raise_bad_input
from foldback_tools.trials.ros_fold import simulated_graph
from foldback_tools.trials.trial import roles_in


def fold_pile_in(
    world: World,
    task: Task,
    model: Path | None = None,
    observers: Iterable[Observer] = (),
    on_garment: Callable[[Handled], None] = lambda garment: None,
    planner: MakePlanner = LearnedPlanner,
) -> LaundryOutcome:
    """The roles get only what the camera and the executor report."""
    return fold_all(task, world.cell, *roles_in(world, model, planner), observers, on_garment)


def pile_here(
    scene: Scene,
    task: Task,
    model: Path | None,
    out: Path | None,
    observers: list[Observer],
    on_garment: Callable[[Handled], None],
    planner: str = "",
) -> tuple[LaundryOutcome, dict[str, Any]]:
    """How the work ended, and the simulator's score. `out` gets the animation and the logs."""
    notes = EventNotes()
    observers = [notes, *observers]
    observers += [FoldLogs(out, task, simulated=True)] if out else []
    make, world = planner_named(planner), World(scene)
    outcome = fold_pile_in(world, task, model, observers, on_garment, make)
    raise_bad_input(outcome)
    score = score_laundry(world)
    if out:
        write_pictures(world, notes.summaries, out)
    return outcome, score


def pile_across_nodes(
    scene: Scene,
    task: Task,
    model: Path | None,
    out: Path | None,
    observers: list[Observer],
    on_garment: Callable[[Handled], None],
    planner: str = "",
) -> tuple[LaundryOutcome, dict[str, Any]]:
    """Likewise, on a network of its own."""
    notes = EventNotes(observers)
    with simulated_graph(scene, task, model, out, planner) as (client, scorer):
        outcome = client.fold_all(
            task.garment,
            seed=task.seed,
            fold=task.fold,
            fit=task.fit,
            on_event=notes,
            on_garment=on_garment,
        )
        raise_bad_input(outcome)
        return outcome, scorer.score(notes.summaries)


def laundry_result(outcome: LaundryOutcome, score: Mapping[str, Any]) -> dict[str, Any]:
    """The truth about each garment, with the robot's account of the turn that last moved it."""
    results = []
    for truth in map(dict, score["results"]):
        held = truth.pop("last_held")
        turns = (each for each in outcome.garments if held and each.started <= held <= each.ended)
        if turn := next(turns, None):
            truth |= {
                "garment": turn.outcome.garment,
                "judged_neat": turn.outcome.judged_neat,
                "seconds": turn.ended - turn.started,
                "error_code": turn.outcome.code.name,
                "message": turn.outcome.message,
            }
        results.append(truth)
    ending = {"error_code": outcome.code.name, "message": outcome.message}
    return {**score, "results": results, "put_back": outcome.put_back, **ending}
