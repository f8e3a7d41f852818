"""What commissioning has found, kept beside the cell file."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, get_args

from pydantic import Field

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited, write_atomically
from foldback_core.settings import Settings
from foldback_ros.bringup.graph import monitor_digest

StepName: TypeAlias = Literal["stop", "hover", "pinch", "lifts", "fold"]
STEPS: tuple[StepName, ...] = get_args(StepName)
_MAX_BYTES = 64 * 1024


class Result(Settings):
    """How one step ended."""

    status: Literal["passed", "mended", "failed", "not done"]
    detail: str = ""
    error_code: str = "NONE"
    found: dict[str, Any] = Field(default_factory=dict)
    """What it measured, in metres."""
    basis: str = ""
    """The digest of the settings for which it holds."""

    @property
    def done(self) -> bool:
        return self.status in ("passed", "mended")


class Record(Settings):
    version: Literal[1] = 1
    simulated: int | None = None
    """The seed, if the steps were made in simulation."""
    steps: dict[StepName, Result] = Field(default_factory=dict)

    @classmethod
    def read(cls, cell_file: Path) -> Self:
        """An empty record if there is none."""
        if not (path := record_path(cell_file)).exists():
            return cls()
        try:
            values = json.loads(read_limited(path, _MAX_BYTES, "commissioning record"))
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise bad_input(f"the commissioning record {path} is damaged; remove it to start again")
        return cls.parse(values, f"the commissioning record {path}")

    def write(self, cell_file: Path) -> None:
        write_atomically(record_path(cell_file), (self.model_dump_json(indent=1) + "\n").encode())

    def results(self, cell: Cell, monitor: Path | None) -> dict[StepName, Result]:
        """Every step's, for the cell as it now is. None counts after one that is not done."""
        results = dict.fromkeys(STEPS, Result(status="not done"))
        for name in STEPS:
            if (result := self.steps.get(name)) is None:
                break
            if result.basis != basis_of(name, cell, monitor):
                changed = "the cell file or the monitor has changed since"
                results[name] = Result(status="not done", detail=changed)
                break
            results[name] = result
            if not result.done:
                break
        return results

    def after(self, name: StepName, result: Result, cell: Cell, monitor: Path | None) -> Self:
        """With this step's result last. What it mended in `cell` undoes no step before it."""
        kept = {each: self.steps[each] for each in STEPS[: STEPS.index(name)]} | {name: result}
        steps = {
            each: kept[each].model_copy(update={"basis": basis_of(each, cell, monitor)})
            for each in kept
        }
        return self.model_copy(update={"steps": steps})


def record_path(cell_file: Path) -> Path:
    """`cell.yaml` has `cell.commissioning.json`."""
    return cell_file.with_suffix(".commissioning.json")


def basis_of(name: StepName, cell: Cell, monitor: Path | None) -> str:
    """A digest of what a step's result rests on. It is the same in any folder."""
    robot = (
        cell.robot.model_dump(mode="json", exclude={"urdf"}, exclude_defaults=True)
        if cell.robot
        else None
    )
    values: list[object] = [robot]
    if name != "stop":
        values += [cell.camera.position, cell.camera.quaternion, cell.table, cell.floor_z]
        values += [cell.fingertip_offset]
    if name in ("lifts", "fold"):
        values += [monitor_digest(monitor)]
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
