"""The reasons, in what the robot reports, why the arms must not move."""

from collections.abc import Iterator

from baxter_core_msgs.msg import AssemblyState, DigitalIOState, EndEffectorState

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import ARM_JOINTS
from foldback_core.types import ARM_NAMES, ARMS
from foldback_executor.ros.listener import STREAMED, BaxterListener
from foldback_ros.messages import baxter_topics as topics

LINK_ADVICE = (
    "check that the e-stop is released, and that the bridge's ROS_IP is an address which the "
    "robot can reach"
)
STANDING_ERROR = (
    "the robot reports an error: see its /diagnostics. `foldback enable --reset` may clear it; "
    "to move with it standing, set the executor's accept_robot_error"
)
_SILENT_SECONDS = 1.0
_ESTOP_SOURCES = {
    AssemblyState.ESTOP_SOURCE_USER: "the e-stop button",
    AssemblyState.ESTOP_SOURCE_FAULT: "a joint fault",
    AssemblyState.ESTOP_SOURCE_BRAIN: "a lapse of its heartbeat",
}


def silence(listener: BaxterListener, stale_after: float) -> FoldBackError | None:
    """`STALE_STATE` if a joint or a streamed topic has gone quiet."""
    stale = listener.joint_ages() > stale_after
    if stale.any():
        what = (
            f"{stale.sum()} of 14 arm joints ({ARM_JOINTS[stale.argmax()]} first) "
            f"on {topics.JOINTS.name} for {stale_after:g} s"
        )
    elif silent := [topic.name for topic in STREAMED if listener.age(topic) > _SILENT_SECONDS]:
        what = f"{', '.join(silent)} for {_SILENT_SECONDS:g} s"
    else:
        return None
    return FoldBackError(
        ErrorCode.STALE_STATE, f"the robot's state is stale: nothing of {what}; check the bridge"
    )


def hazard(
    listener: BaxterListener, force_limit: float, error_accepted: bool = False
) -> FoldBackError | None:
    """The gravest thing that the latest messages report. Every streamed topic must have one."""
    found = next(_hazards(listener, force_limit, error_accepted), None)
    return FoldBackError(*found) if found else None


def _hazards(
    listener: BaxterListener, force_limit: float, error_accepted: bool
) -> Iterator[tuple[ErrorCode, str]]:
    state = listener.latest(topics.STATE)
    if state.stopped or state.estop_button == AssemblyState.ESTOP_BUTTON_PRESSED:
        source = _ESTOP_SOURCES.get(state.estop_source, "an unknown source")
        yield (
            ErrorCode.ESTOP,
            f"the robot was stopped by {source}; clear it, then `foldback enable`",
        )
    if state.error and not error_accepted:
        yield ErrorCode.DISABLED, STANDING_ERROR
    if not state.enabled:
        yield ErrorCode.DISABLED, f"the robot is disabled; run `foldback enable`, and {LINK_ADVICE}"
    for arm in ARMS:
        yield from _arm_hazards(listener, arm, force_limit)


def _arm_hazards(
    listener: BaxterListener, arm: int, force_limit: float
) -> Iterator[tuple[ErrorCode, str]]:
    side = ARM_NAMES[arm]
    if listener.latest(topics.CUFF[arm]).state == DigitalIOState.PRESSED:
        yield ErrorCode.CUFF, f"the {side} cuff is squeezed"
    collision = listener.latest(topics.COLLISION[arm])
    if collision is not None and collision.collision_state:
        yield ErrorCode.COLLISION, f"the {side} arm detected a collision"
    if not (newtons := listener.tare.newtons(listener.forces())[arm]) <= force_limit:
        yield (
            ErrorCode.FORCE_LIMIT,
            f"the {side} hand feels {newtons:.0f} N (force_limit is {force_limit:g})",
        )
    if problem := gripper_problem(listener.latest(topics.GRIPPER[arm])):
        yield ErrorCode.GRIPPER_FAULT, f"the {side} gripper {problem}; run `foldback enable`"


def gripper_problem(state: EndEffectorState) -> str:
    """Why a gripper cannot be used, or nothing. A flag of 2 means unknown, not true."""
    if state.error == EndEffectorState.STATE_TRUE:
        return "reports an error"
    return "" if state.calibrated == EndEffectorState.STATE_TRUE else "is not calibrated"
