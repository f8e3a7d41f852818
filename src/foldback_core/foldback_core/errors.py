"""One error type, with a named code that survives the trip between nodes."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """Why a fold ended. The numbers are public: `Fold.action` repeats them."""

    NONE = 0
    INTERNAL = 1
    # Refused before any motion.
    BAD_INPUT = 10
    UNKNOWN_GARMENT = 11
    BAD_MODEL = 12
    NOT_CALIBRATED = 13
    ROBOT_NOT_READY = 14
    CLOTH_HELD = 15
    FOREIGN_OBJECT = 16
    # Seeing and planning.
    NO_CLOUD = 20
    EMPTY_CLOUD = 21
    NO_GARMENT = 22
    UNFAMILIAR_GARMENT = 23
    VIEW_BLOCKED = 24
    NO_PLAN = 25
    MOTION_REFUSED = 26
    # Recovery.
    NO_RETRY_FOUND = 30
    RETRIES_EXHAUSTED = 31
    # The plan ran to its end.
    UNTIDY = 35
    # The arms were stopped.
    CANCELED = 40
    ESTOP = 41
    DISABLED = 42
    CUFF = 43
    COLLISION = 44
    FORCE_LIMIT = 45
    TRACKING_ERROR = 46
    STALE_STATE = 47
    NODE_DEAD = 48
    INTERRUPTED = 49
    TERMINATED = 50
    TIMEOUT = 51
    GRIPPER_FAULT = 52
    WORKSPACE_ENTERED = 53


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
