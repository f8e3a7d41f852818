"""What can be made to go wrong with the simulated robot and its bridge."""

from enum import StrEnum


class Fault(StrEnum):
    """The names that the `simulator/inject` service takes."""

    ESTOP = "estop"
    """The button is pressed. Once it is released the robot still needs a reset."""
    DISABLE = "disable"
    """The robot is disabled, and ignores requests to enable it."""
    ROBOT_ERROR = "robot_error"
    """The robot reports an error that no reset clears, and goes on working."""
    CUFF = "cuff"
    COLLISION = "collision"
    FORCE = "force"
    """Something presses hard on a hand."""
    STUCK = "stuck"
    """Neither arm follows its commands."""
    SAG = "sag"
    """A shoulder drops, once."""
    JAMMED_GRIPPER = "jammed_gripper"
    """A gripper takes its commands and never finishes moving."""
    GRIPPER_ERROR = "gripper_error"
    """A gripper falls into its error state, once."""
    FINGERS_ONLY = "fingers_only"
    """The joint states carry only the fingers."""
    STALLED_BRIDGE = "stalled_bridge"
    """Nothing passes in either direction."""
    LAZY_BRIDGE = "lazy_bridge"
    """The first second of every command topic is lost."""
    BLANK_GRIPPER = "blank_gripper"
    """Grippers report a position and force of 0, as through baxter_bridge."""
    LATE_RESULTS = "late_results"
    """The controllers keep their actions' results until this is cleared."""
    THICK_CLOTH = "thick_cloth"
    """A gripper's controller finds its fingers stalled before they have met."""
    VISITOR = "visitor"
    """A person reaches for the garment. It takes effect as their arm enters the workspace."""
    UNPLUGGED_CAMERA = "unplugged_camera"
    """No frames are sent."""
    NEW_GARMENT = "new_garment"
    """The garment is laid out afresh, once."""


CONTROLLERS_ONLY = frozenset({Fault.LATE_RESULTS, Fault.THICK_CLOTH})
BAXTER_ONLY = frozenset(
    {
        *(Fault.ROBOT_ERROR, Fault.CUFF, Fault.COLLISION, Fault.GRIPPER_ERROR),
        *(Fault.STALLED_BRIDGE, Fault.LAZY_BRIDGE, Fault.BLANK_GRIPPER),
    }
)
