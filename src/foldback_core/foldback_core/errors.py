"""One error type, with a named code that survives the trip between nodes."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """Why a fold ended. The numbers are public: `Fold.action` repeats them."""

    NONE = 0
    """The plan ran to its end and, with the default method, the fold was not judged untidy."""
    INTERNAL = 1
    """A bug. The named node's log has the traceback."""
    # Refused before any motion.
    BAD_INPUT = 10
    """A goal's field, a flag, a setting or a file cannot be used."""
    UNKNOWN_GARMENT = 11
    """There is no model for this garment."""
    BAD_MODEL = 12
    """A model's files are damaged or do not match, or an outside planner misbehaved."""
    NOT_CALIBRATED = 13
    """There is no cell file, or it does not fit this robot or what the camera sees."""
    ROBOT_NOT_READY = 14
    """The robot is silent, disabled or in use, or a node runs twice."""
    CLOTH_HELD = 15
    """A gripper is closed. Run `foldback release`."""
    FOREIGN_OBJECT = 16
    """Something lies on the garment, at a pick or in the way to `aside`. The message says where."""
    PILE_TOO_LARGE = 17
    """The pile is higher than `laundry.highest_pile`, or spreads over the table. Take some off."""
    STACK_FULL = 18
    """The stack has reached `laundry.highest_stack`. Take it away."""
    # Seeing and planning.
    NO_CLOUD = 20
    """The camera sent no fresh cloud."""
    EMPTY_CLOUD = 21
    """The workspace has too few points in it."""
    NO_GARMENT = 22
    """Only the table is in view."""
    UNFAMILIAR_GARMENT = 23
    """The garment is out of reach, is not flat, or is unlike what the model was trained on."""
    VIEW_BLOCKED = 24
    """A grasp, or a part of the garment, could not be seen."""
    NO_PLAN = 25
    """The policy found no usable plan."""
    MOTION_REFUSED = 26
    """A motion failed the executor's checks, or would meet an obstacle."""
    # Recovery.
    NO_RETRY_FOUND = 30
    """Every candidate for a retry was rejected."""
    RETRIES_EXHAUSTED = 31
    """A stage used up its retries."""
    # The plan ran to its end.
    UNTIDY = 35
    """The plan ran to its end or could not be saved, and the fold is not neat."""
    # The arms were stopped.
    CANCELED = 40
    """The goal was canceled."""
    ESTOP = 41
    """The e-stop was pressed."""
    DISABLED = 42
    """The robot was disabled, or reports an error."""
    CUFF = 43
    """A cuff was squeezed."""
    COLLISION = 44
    """The robot detected a collision."""
    FORCE_LIMIT = 45
    """There was too much force at a hand."""
    TRACKING_ERROR = 46
    """An arm did not follow its commands."""
    STALE_STATE = 47
    """The robot's state stopped arriving."""
    NODE_DEAD = 48
    """The named node has no heartbeat, or was started again during the goal."""
    INTERRUPTED = 49
    """The named node received SIGINT."""
    TERMINATED = 50
    """The named node received SIGTERM."""
    TIMEOUT = 51
    """The named service or wait passed its deadline."""
    GRIPPER_FAULT = 52
    """A gripper reported an error, or did not open or close."""
    WORKSPACE_ENTERED = 53
    """Something came into the workspace, or the camera went blind."""


class FoldBackError(Exception):
    """A failure whose message names the cause, for the operator to read."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def bad_input(message: str) -> FoldBackError:
    """The error for a file, flag or setting that cannot be used. It is always one line."""
    return FoldBackError(ErrorCode.BAD_INPUT, " ".join(message.splitlines()))
