"""The next motion that carries a garment to a place."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import shapely

from foldback_core.cell import TABLE_MIDDLE, Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.laundry.places import Layout, place_of
from foldback_core.types import Observation, Place, Preparation, PreparationKind
from foldback_garments.recognition.recogniser import over_table
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.laundry.heaps import droppings, takings
from foldback_policy.preparation.laundry.stacking import stackings
from foldback_policy.preparation.motions import Carry, first_safe

_TRIES = 6
_RELAY = "relay"
_LEAST_POINTS = 20
_USUAL_FOLD = np.array([0.20, 0.30])  # m
_DROPS: dict[Place, str] = {
    "pile": "putting a second garment back on the pile",
    "rejects": "putting it with the rejects",
}


def require_reach(cell: Cell, view: Observation) -> None:
    """Raise `BAD_INPUT` unless the arms could carry a usual fold from the table to each place."""
    fold = shapely.box(*(TABLE_MIDDLE - _USUAL_FOLD / 2), *(TABLE_MIDDLE + _USUAL_FOLD / 2))
    heap = np.tile(np.append(TABLE_MIDDLE, 0.0), (_LEAST_POINTS, 1))
    trials = {name: droppings(heap, 0, place_of(cell, name), 0.0, "") for name in _DROPS}
    trials["stack"] = stackings(fold, np.zeros((0, 2, 2)), place_of(cell, "stack"), 0.0)
    for name, carries in trials.items():
        if first_safe(carries, view, cell, ()) is None:
            (x, y), who = place_of(cell, name), "both hands" if name == "stack" else "a hand"
            raise bad_input(
                f"laundry.{name}, at ({x:.2f}, {y:.2f}), is out of reach of {who}; "
                "move it in the cell file"
            )


def _carries(
    cell: Cell, view: Observation, to: Place, done: Sequence[Preparation], misses: int
) -> Iterator[Carry]:
    points = over_table(view.garment_points.astype(float), view.table)
    if to == "table":
        return takings(points, misses)
    place, height = place_of(cell, to), Layout.of(view, cell).height(to)
    if to == "stack":
        creases = done[0].creases if done else np.zeros((0, 2, 2))
        return stackings(Silhouette.of(view).shape, creases, place, height)
    direct = droppings(points, misses, place, height, _DROPS[to])
    if any(step.move == _RELAY and not step.failed for step in done):
        return direct
    message = "bringing it within the other arm's reach"
    return chain(direct, droppings(points, misses, np.array(TABLE_MIDDLE), 0.0, message, _RELAY))


def step_to(
    to: Place, cell: Cell, garment: str, view: Observation, done: Sequence[Preparation]
) -> Preparation:
    """The carry of the view's garment, or `ready` once one has held."""
    tries = [step for step in done if step.kind != "ready"]
    carried = any(not step.failed and step.move != _RELAY for step in tries)
    if carried or view.garment.sum() < _LEAST_POINTS:
        return Preparation("ready", garment, f"there is no more to carry to the {to}")
    if not done:
        require_reach(cell, view)
    carries = _carries(cell, view, to, done, sum(bool(step.failed) for step in tries))
    if len(tries) < _TRIES and (motion := first_safe(carries, view, cell, done)):
        actions, carry = motion
        kind: PreparationKind = "flatten" if to == "table" else "transfer"
        return Preparation(kind, garment, carry.message, actions=actions, move=carry.move)
    x, y = view.garment_points[:, :2].mean(axis=0)
    why = f"{len(tries)} grasps failed" if len(tries) == _TRIES else "the arms cannot reach"
    raise FoldBackError(
        ErrorCode.NO_PLAN, f"cannot carry the cloth at ({x:.2f}, {y:.2f}) m to the {to}: {why}"
    )
