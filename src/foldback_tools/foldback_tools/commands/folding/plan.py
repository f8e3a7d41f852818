"""`foldback plan`."""

import numpy as np
import typer

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, key_action_rows
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import AUTO
from foldback_tools.commands import options
from foldback_tools.commands.cloud_input import CellFile, CloudFile, Frame, observe_file
from foldback_tools.commands.exit_status import BAD_INPUT_CODES
from foldback_tools.trials.workers import use_one_thread


def plan(
    file: CloudFile,
    garment: options.Garment = "towel",
    frame: Frame = "base",
    cell: CellFile = None,
    fold: options.Fold = "",
    fit: options.Fit = None,
    seed: options.Seed = 0,
    method: options.MethodName = None,
    planner: options.Planner = "",
    overrides: options.Overrides = None,
    model: options.Model = None,
    as_json: options.AsJson = False,
) -> None:
    """Make the first plan for a PCD or PLY file, with the arms at home, or say why not.

    Keys: `garment`, and `key_actions` in time order, each with its `kind`, `step`, `arm` and
    `position`. The garment may be `auto`.
    """
    settings = options.method_from(method, planner, overrides)
    asked = options.fold_from(fold, fit).model_dump()
    task = Task.parse({"garment": garment, "method": settings, "seed": seed, **asked}, "bad flag")
    use_one_thread()

    from foldback_core.cell import Cell
    from foldback_core.formats.cell_file import load_cell
    from foldback_core.remedies.sight import require_room
    from foldback_core.space.calibration_check import require_calibrated
    from foldback_policy.outside.loading import planner_named

    measured = load_cell(cell) if cell else None
    chosen = planner_named(planner)(measured or Cell(), model)
    ingest = IngestSettings() if garment == AUTO else chosen.ingest_settings(task)
    _, observation = observe_file(file, frame, cell, ingest)
    try:
        if measured:
            require_calibrated(observation, measured)
        observation.require_clear_garment()
        if garment == AUTO:
            from foldback_garments.recognition import recognise

            task = task.model_copy(update={"garment": recognise(observation).category})
            if chosen.ingest_settings(task) != ingest:
                _, observation = observe_file(file, frame, cell, chosen.ingest_settings(task))
        actions = chosen.plan(task, observation).actions
        rows = key_action_rows(actions, find_key_actions(actions, settings.windows))
        require_room(observation, np.array([r["position"] for r in rows if r["kind"] == "pick"]))
    except FoldBackError as error:
        if error.code in BAD_INPUT_CODES or not as_json:
            raise
        typer.echo(f"foldback: {error}", err=True)
        options.emit(
            {"key_actions": [], "error_code": error.code.name, "message": str(error)}, True
        )
        raise typer.Exit(1) from None
    result = {"key_actions": rows, "error_code": ErrorCode.NONE.name, "message": "planned"}
    options.emit(result | {"garment": task.garment}, as_json)
