"""The firmware of an electric gripper."""

import json
import math

from baxter_core_msgs.msg import EndEffectorCommand, EndEffectorState

_ID = 65538
_CALIBRATION_SECONDS = 1.0


class GripperFirmware:
    """It acknowledges every command with its id, but moves only once calibrated."""

    def __init__(self, calibrated: bool) -> None:
        self.closing = self.error = False
        self._calibrated_at = -math.inf if calibrated else math.inf
        self._last = EndEffectorCommand()

    def obey(self, command: EndEffectorCommand, now: float) -> None:
        if command.id != _ID:
            return
        self._last = command
        if command.command == EndEffectorCommand.CMD_RESET:
            self.error = False
        elif command.command == EndEffectorCommand.CMD_CLEAR_CALIBRATION:
            self._calibrated_at = math.inf
        elif self.error:
            return
        elif command.command == EndEffectorCommand.CMD_CALIBRATE:
            self._calibrated_at, self.closing = now + _CALIBRATION_SECONDS, False
        elif command.command == EndEffectorCommand.CMD_GO and now >= self._calibrated_at:
            try:
                self.closing = json.loads(command.args)["position"] < 50
            except (ValueError, LookupError, TypeError):
                self.error = True

    def state(self, opening: float, now: float) -> EndEffectorState:
        """Cloth is too thin to feel, so fingers that hold it report `missed`."""
        moving = opening != (0.0 if self.closing else 1.0)
        calibrated = now >= self._calibrated_at
        return EndEffectorState(
            id=_ID,
            enabled=EndEffectorState.STATE_TRUE,
            calibrated=int(calibrated),
            ready=int(calibrated and not moving),
            moving=int(moving),
            missed=int(self.closing and not moving),
            error=int(self.error),
            reverse=EndEffectorState.STATE_UNKNOWN,
            position=100.0 * opening,
            command=self._last.command,
            command_sender=self._last.sender,
            command_sequence=self._last.sequence,
        )
