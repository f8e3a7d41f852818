"""The motions around a failed grasp.

In the paper, a hand that kept its grip retraces its whole window, which drags the garment along.
Pinned, it waits on the table where it closed, and the garment stays where the plan expects it.
The other hand then opens only on the table, so that a false alarm drops nothing.
"""

import numpy as np

from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSE,
    POSITION,
    Actions,
    KeyAction,
    Observation,
    RobotState,
)

_RAISED = 0.06


def is_raised(view: Observation, arm: int) -> bool:
    """Whether a hand is high enough for held cloth to be told from cloth that lies beneath it."""
    x, y, z = view.state.hands[arm, POSITION]
    return bool(z - view.table_height(x, y) >= _RAISED)


def attempt(actions: Actions, key: KeyAction, picking: tuple[int, ...], pinned: bool) -> Actions:
    """A plan's actions as they are run when only the arms of `picking` have yet to grasp."""
    actions = actions.copy()
    for arm, step in zip(key.arms, key.steps, strict=True):
        if arm not in picking:
            actions[:step, arm, GRIPPER] = 1.0
            if pinned:
                actions[:step, arm, POSE] = actions[step, arm, POSE]
    return actions


def back_out(
    actions: Actions, key: KeyAction, failed: tuple[int, ...], state: RobotState
) -> Actions:
    """The descent to a Pick in reverse for the `failed` arms, while any other stays as it is."""
    descent = actions[max(key.start - 1, 0) : max(min(key.steps), 1)]
    motion = np.repeat(state.hands[None], len(descent), axis=0)
    motion[:, list(failed), POSE] = descent[::-1, list(failed), POSE]
    return motion


def retrace(carried: Actions, dropped: tuple[int, ...], state: RobotState) -> Actions:
    """The steps that were `carried` out, in reverse, once the arms that `dropped` have opened."""
    motion = carried[::-1].copy()
    motion[:, :, GRIPPER] = state.hands[:, GRIPPER]
    motion[:, list(dropped), GRIPPER] = 0.0
    return motion


def let_go(state: RobotState, arms: tuple[int, ...] = ARMS) -> Actions:
    """Open these grippers where they are."""
    motion = state.hands[None].copy()
    motion[:, list(arms), GRIPPER] = 0.0
    return motion
