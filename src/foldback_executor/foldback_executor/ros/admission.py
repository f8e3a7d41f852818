"""What must hold of the robot before a client is given the arms."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import ARM_NAMES, ARMS
from foldback_executor.ros.driver import BaxterArms
from foldback_executor.ros.listener import BaxterListener
from foldback_executor.settings import DriverSettings
from foldback_ros.nodes.waiting import Check, holds_within

if TYPE_CHECKING:
    from foldback_executor.ros.control.driver import ControlArms

_CATCH_UP_SECONDS = 2.0
"""For the state to show a cause just cleared, and arms just stopped to come to rest."""


def admit(
    arms: "BaxterArms | ControlArms", cell: Cell, settings: DriverSettings, check: Check
) -> None:
    """Raise `ROBOT_NOT_READY` or `NOT_CALIBRATED`, within a bounded time, unless all is well."""

    def wrong_offset() -> FoldBackError | None:
        if not isinstance(arms, BaxterArms):
            return None
        return _wrong_offset(arms.listener, cell.fingertip_offset, settings.offset_tolerance)

    arms.configure(settings)
    _require_none(arms.link_problem, settings.connect_timeout, ErrorCode.ROBOT_NOT_READY, check)
    arms.listener.tare.renew(arms.listener.forces(), arms.joints(), cell)
    _require_none(arms.hazard, _CATCH_UP_SECONDS, ErrorCode.ROBOT_NOT_READY, check)
    _require_none(wrong_offset, _CATCH_UP_SECONDS, ErrorCode.NOT_CALIBRATED, check)
    if isinstance(arms, BaxterArms):
        arms.accept_no_new_error()
    arms.notice_closed_grippers()


def _require_none(
    problem: Callable[[], FoldBackError | None], timeout: float, code: ErrorCode, check: Check
) -> None:
    if not holds_within(lambda: not problem(), timeout, check) and (found := problem()):
        raise FoldBackError(code, found.message)


def _wrong_offset(
    listener: BaxterListener, offset: float, tolerance: float
) -> FoldBackError | None:
    for arm in ARMS:
        endpoint = listener.endpoint_in_hand(arm)
        if not (away := np.linalg.norm(endpoint - (0, 0, offset))) <= tolerance:
            return FoldBackError(
                ErrorCode.NOT_CALIBRATED,
                f"the robot's {ARM_NAMES[arm]} endpoint is {away:.3f} m from our fingertip: it "
                f"lies {endpoint[2]:.4f} m from the hand, and the cell file's fingertip_offset is "
                f"{offset:.4f}; run `foldback calibrate`",
            )
    return None
