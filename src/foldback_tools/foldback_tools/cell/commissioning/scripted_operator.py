"""An operator for the simulated cell. Only this reads the truth, as a person's eyes would."""

from typing import Protocol

from foldback_core.types import ARMS
from foldback_sim.cell.witness import Sight
from foldback_tools.cell.commissioning.operator import HOVER_RANGE, Question, Request


class SimulatedCell(Protocol):
    """What a person can do and see at the table."""

    def press_stop_soon(self) -> None:
        """Once the arms have begun to move."""

    def clear_stop(self) -> None: ...

    def lay_cloth(self) -> None: ...

    def sight(self) -> Sight: ...

    def is_neat(self) -> bool: ...


class ScriptedOperator:
    def __init__(self, cell: SimulatedCell) -> None:
        self._cell = cell

    def do(self, request: Request) -> None:
        cell = self._cell
        deeds = {
            "press_stop": cell.press_stop_soon,
            "clear_stop": cell.clear_stop,
            "lay_cloth": cell.lay_cloth,
        }
        if deed := deeds.get(request.kind):
            deed()

    def confirm(self, question: Question) -> bool:
        if question.kind == "neat":
            return self._cell.is_neat()
        sight, (low, high) = self._cell.sight(), HOVER_RANGE
        heights = [sight.heights[arm] for arm in question.arms]
        return {
            "halted": sight.still,
            "hovers": all(low <= height <= high for height in heights),
            "touches": all(height <= sight.thickness / 2 for height in heights),
            "holds": all(sight.holding[arm] for arm in question.arms),
            "holds_alone": sight.holding == [arm in question.arms for arm in ARMS],
        }[question.kind]
