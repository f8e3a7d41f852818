"""The first step: a tiny move in free space, which the e-stop must halt."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_tools.cell.commissioning.operator import Operator, Question, Request
from foldback_tools.cell.commissioning.record import Result
from foldback_tools.cell.commissioning.rig import Mover, Rig, moving

_RISE = 0.03
"""m"""
_SECONDS = 30.0
_BOB = _RISE / 2 * (1 - np.cos(np.linspace(0, 4 * np.pi, 13)[1:]))
"""(T,) heights: up and down, twice."""
_REPORTED = (ErrorCode.ESTOP, ErrorCode.DISABLED)
_INFERRED = (ErrorCode.TRACKING_ERROR, ErrorCode.STALE_STATE)
_PRESS = Request(
    "press_stop",
    f"Both hands will move up and down by {100 * _RISE:.0f} cm, for {_SECONDS:.0f} seconds. "
    "Press the e-stop while they move, and leave it pressed.",
)
_HALTED = Question("halted", "Did both arms halt at once, and stay still?")


def check_stop(rig: Rig, cell: Cell, operator: Operator) -> Result:
    """The hands start wherever they are, and are not turned."""
    robot = cell.controlled
    told = not robot or all(arm.running_topic or arm.estop_topic for arm in robot.arms)
    if robot:
        cell = cell.model_copy(
            update={"robot": robot.model_copy(update={"orientation": "planned"})}
        )
    with moving(rig, cell, operator) as mover:
        operator.do(_PRESS)
        noticed = _bob_until_stopped(mover, _REPORTED if told else _REPORTED + _INFERRED)
    if not operator.confirm(_HALTED):
        raise _failure("the e-stop did not halt the arms; do not use this cell until it does")
    if told and not noticed:
        raise _failure(
            "the robot reported no stop; press the e-stop while the hands move, and check that "
            "its state reaches FoldBack"
        )
    then = "start the robot's program again" if robot else "run `foldback enable` in another shell"
    operator.do(Request("clear_stop", f"Release the e-stop, and {then}."))
    unheard = "; give each arm a running_topic or an estop_topic, so that FoldBack hears of it"
    detail = f"the e-stop halted the arms{'' if told else unheard}"
    return Result(status="passed", detail=detail, found={"reported_as": noticed})


def _bob_until_stopped(mover: Mover, stops: tuple[ErrorCode, ...]) -> str | None:
    """The name of the error that ended it, if one did."""
    state, ceiling = mover.arms.state(), mover.cell.limits.workspace.high[2]
    actions = np.repeat(state.hands[None], len(_BOB), axis=0)
    actions[..., 2] += np.outer(_BOB, np.where(state.hands[:, 2] + _RISE < ceiling, 1, -1))
    try:
        while mover.arms.execute(actions).stamp < state.stamp + _SECONDS:
            pass
    except FoldBackError as error:
        if error.code == ErrorCode.MOTION_REFUSED:
            raise FoldBackError(error.code, f"{error}; guide both hands over the table") from None
        if error.code not in stops:
            raise
        return error.code.name
    return None


def _failure(why: str) -> FoldBackError:
    return FoldBackError(ErrorCode.ROBOT_NOT_READY, why)
