"""The causes of a stop, and a seeded order in which to provoke them."""

from dataclasses import dataclass, replace
from signal import Signals

import numpy as np

from foldback_core.errors import ErrorCode
from foldback_core.remedies.last_look import SIGHTINGS
from foldback_core.robot.settings import RobotSettings

_PAUSE_SHARE = 0.15
_SEEN = (*SIGHTINGS, ErrorCode.MOTION_REFUSED)
_UNSEEN = (ErrorCode.NO_CLOUD,)


@dataclass(frozen=True)
class Cause:
    """A simulator's `fault`, or a `signal` to one of `nodes`, or else a cancel."""

    name: str
    code: ErrorCode
    fault: str = ""
    signal: Signals | None = None
    nodes: tuple[str, ...] = ("executor",)
    look_codes: tuple[ErrorCode, ...] = ()
    """What the goal may end with instead, if a look between two motions notices it first."""


CAUSES = (
    Cause("cancel", ErrorCode.CANCELED),
    Cause("e-stop", ErrorCode.ESTOP, "estop"),
    Cause("disable", ErrorCode.DISABLED, "disable"),
    Cause("cuff", ErrorCode.CUFF, "cuff"),
    Cause("collision", ErrorCode.COLLISION, "collision"),
    Cause("force", ErrorCode.FORCE_LIMIT, "force"),
    Cause("tracking", ErrorCode.TRACKING_ERROR, "stuck"),
    Cause("stale-state", ErrorCode.STALE_STATE, "fingers_only"),
    Cause("stalled-bridge", ErrorCode.STALE_STATE, "stalled_bridge"),
    Cause("visitor", ErrorCode.WORKSPACE_ENTERED, "visitor", look_codes=_SEEN),
    Cause("blind-camera", ErrorCode.WORKSPACE_ENTERED, "unplugged_camera", look_codes=_UNSEEN),
    Cause("dead-node", ErrorCode.NODE_DEAD, "", Signals.SIGKILL, ("camera", "policy", "monitor")),
    Cause("sigint", ErrorCode.INTERRUPTED, "", Signals.SIGINT),
    Cause("sigterm", ErrorCode.TERMINATED, "", Signals.SIGTERM),
    Cause("killed-executor", ErrorCode.NODE_DEAD, "", Signals.SIGKILL),
)


def causes_for(robot: RobotSettings | None) -> tuple[Cause, ...]:
    """Baxter's, or those of them that a robot under ros2_control can report."""
    if robot is None:
        return CAUSES
    left_out = {"cuff", "collision", "stalled-bridge"}
    if not all(arm.wrench_topic for arm in robot.arms):
        left_out.add("force")
    names_estops = any(arm.estop_topic for arm in robot.arms)
    return tuple(
        replace(c, code=ErrorCode.DISABLED) if c.fault == "estop" and not names_estops else c
        for c in CAUSES
        if c.name not in left_out
    )


@dataclass(frozen=True)
class StopTrial:
    cause: Cause
    moment: float
    """Seconds of motion into the fold."""
    in_pause: bool
    """Wait from then until the arms stand still for the camera or the policy."""
    arm: int
    node: str


def draw_trials(
    count: int, within: float, seed: int, causes: tuple[Cause, ...] = CAUSES
) -> list[StopTrial]:
    """Every cause equally often. Those that end a node come last, so memory can grow till then."""
    random = np.random.default_rng(seed)
    order = random.permutation(np.resize(random.permutation(len(causes)), count))
    trials = [
        StopTrial(
            cause,
            random.uniform(0, within),
            random.random() < _PAUSE_SHARE,
            int(random.integers(2)),
            str(random.choice(cause.nodes)),
        )
        for cause in (causes[index] for index in order)
    ]
    return sorted(trials, key=lambda trial: trial.cause.signal is not None)
