"""The steps in turn. Each is recorded as it ends, so that a later run goes on from there."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.formats.cell_file import load_cell, save_cell
from foldback_ros.bringup.graph import monitor_for
from foldback_tools.cell.commissioning.cloth import lay_towel
from foldback_tools.cell.commissioning.hover import check_hover
from foldback_tools.cell.commissioning.lifts import check_lifts
from foldback_tools.cell.commissioning.monitor_fit import keep_monitor
from foldback_tools.cell.commissioning.operator import Operator, Question
from foldback_tools.cell.commissioning.pinch import check_pinch
from foldback_tools.cell.commissioning.record import STEPS, Record, Result, StepName, record_path
from foldback_tools.cell.commissioning.rig import Rig, moving
from foldback_tools.cell.commissioning.stop import check_stop

_FOLDS = 3
"""The last step fails if none of so many folds is neat."""
_BAD_LUCK = (
    ErrorCode.NONE,
    ErrorCode.UNTIDY,
    ErrorCode.NO_PLAN,
    ErrorCode.NO_RETRY_FOUND,
    ErrorCode.RETRIES_EXHAUSTED,
    ErrorCode.UNFAMILIAR_GARMENT,
)
"""The ends of a fold after which the towel may be laid out again."""
_NEAT = Question("neat", "Is the towel folded neatly?")


@dataclass
class Commissioning:
    file: Path
    cell: Cell
    record: Record
    model: Path | None
    lifts: int
    """Of each kind."""

    @classmethod
    def of(cls, file: Path, seed: int | None, model: Path | None, lifts: int) -> "Commissioning":
        """What a simulation has found counts neither on a robot, nor for another seed."""
        cell, record = load_cell(file), Record.read(file)
        if seed is not None and record.simulated is None and record.steps:
            raise bad_input(
                f"{record_path(file)} is of a real robot, and --simulate would replace it; "
                "rehearse on a file from `foldback calibrate --simulate`"
            )
        record = record if record.simulated == seed else Record(simulated=seed)
        return cls(file, cell, record, model, lifts)

    @property
    def monitor(self) -> Path | None:
        return monitor_for(self.file, self.model)

    @property
    def results(self) -> dict[StepName, Result]:
        return self.record.results(self.cell, self.monitor)

    @property
    def ready(self) -> bool:
        return all(result.done for result in self.results.values())

    def forget(self, first: StepName) -> None:
        """Have this step and those after it made again."""
        earlier = STEPS[: STEPS.index(first)]
        steps = {name: result for name, result in self.record.steps.items() if name in earlier}
        self.record = self.record.model_copy(update={"steps": steps})

    def run(self, rig: Rig, operator: Operator, tell: Callable[[StepName, Result], None]) -> None:
        """Make each step that is not done, until one fails. An interrupted one writes nothing."""
        for name in STEPS:
            if not (result := self.results[name]).done:
                result = self._attempt(name, rig, operator)
                self.record = self.record.after(name, result, self.cell, self.monitor)
                self.record.write(self.file)
            tell(name, result)
            if not result.done:
                return

    def _attempt(self, name: StepName, rig: Rig, operator: Operator) -> Result:
        steps: dict[StepName, Callable[[], Result]] = {
            "stop": lambda: check_stop(rig, self.cell, operator),
            "hover": lambda: check_hover(rig, self.cell, operator),
            "pinch": lambda: self._pinch(rig, operator),
            "lifts": lambda: self._lifts(rig, operator),
            "fold": lambda: self._fold(rig, operator),
        }
        try:
            return steps[name]()
        except FoldBackError as error:
            if error.code in (ErrorCode.CANCELED, ErrorCode.BAD_INPUT):
                raise
            return Result(status="failed", detail=error.message, error_code=error.code.name)

    def _pinch(self, rig: Rig, operator: Operator) -> Result:
        result, cell = check_pinch(rig, self.cell, operator)
        if result.status == "mended":
            save_cell(cell, self.file)
            self.cell = cell
        return result

    def _lifts(self, rig: Rig, operator: Operator) -> Result:
        with tempfile.TemporaryDirectory(prefix="foldback-") as folder:
            result = check_lifts(rig, self.cell, operator, self.monitor, self.lifts, Path(folder))
            if result.status == "mended":
                keep_monitor(Path(folder), self.file, self.model)
        return result

    def _fold(self, rig: Rig, operator: Operator) -> Result:
        why = ""
        for count in range(1, _FOLDS + 1):
            operator.do(lay_towel(f"{why}The arms will fold it. Keep a hand on the e-stop."))
            with moving(rig, self.cell, operator) as mover:
                mover.arms.home()
            outcome = rig.fold(self.cell, self.monitor)
            if outcome.code not in _BAD_LUCK:
                raise FoldBackError(outcome.code, outcome.message)
            if outcome.code == ErrorCode.NONE and operator.confirm(_NEAT):
                found = {"folds": count, "retries": outcome.retries}
                return Result(status="passed", detail="the towel was folded neatly", found=found)
            cause = outcome.message if outcome.code else "it was not neat"
            why = f"That fold failed: {cause}. "
        raise FoldBackError(
            outcome.code or ErrorCode.UNTIDY, f"none of {_FOLDS} folds was neat. The last: {cause}"
        )
