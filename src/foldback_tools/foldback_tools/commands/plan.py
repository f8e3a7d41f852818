"""`foldback plan`."""

from typing import Any

import typer

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.settings import Task, method_named
from foldback_core.types import ARM_NAMES, POSITION, Plan
from foldback_tools import options
from foldback_tools.cloud_input import CellFile, CloudFile, Frame, observe_file
from foldback_tools.exit_status import BAD_INPUT_CODES
from foldback_tools.workers import use_one_thread


def _key_actions(plan: Plan, task: Task) -> list[dict[str, Any]]:
    rows = [
        (step, arm, key.kind)
        for key in find_key_actions(plan.actions, task.method.windows)
        for arm, step in zip(key.arms, key.steps, strict=True)
    ]
    return [
        {
            "kind": kind,
            "step": step,
            "arm": ARM_NAMES[arm],
            "position": plan.actions[step, arm, POSITION].round(4).tolist(),
        }
        for step, arm, kind in sorted(rows)
    ]


def plan(
    file: CloudFile,
    garment: options.Garment = "towel",
    frame: Frame = "base",
    cell: CellFile = None,
    seed: options.Seed = 0,
    method: options.MethodName = "foldback",
    overrides: options.Overrides = None,
    model: options.Model = None,
    as_json: options.AsJson = False,
) -> None:
    """Make the first plan for a PCD or PLY file, with the arms at home, or say why not."""
    settings = method_named(method, options.overrides_from(overrides))
    task = Task.parse({"garment": garment, "method": settings, "seed": seed}, "bad flag")
    use_one_thread()

    from foldback_core.cell import Cell
    from foldback_core.cell_file import load_cell
    from foldback_policy.planner import LearnedPlanner

    planner = LearnedPlanner(load_cell(cell) if cell else Cell(), model)
    _, observation = observe_file(file, frame, cell, planner.ingest_settings(task))
    try:
        rows = _key_actions(planner.plan(task, observation), task)
    except FoldBackError as error:
        if error.code in BAD_INPUT_CODES or not as_json:
            raise
        typer.echo(f"foldback: {error}", err=True)
        options.emit(
            {"key_actions": [], "error_code": error.code.name, "message": str(error)}, True
        )
        raise typer.Exit(1) from None
    options.emit(
        {"key_actions": rows, "error_code": ErrorCode.NONE.name, "message": "planned"}, as_json
    )
