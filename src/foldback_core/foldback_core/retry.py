"""What a hand that kept its grip does while the other backs out and tries again.

In the paper it retraces its whole window, up to the pre-grasp pose, which drags the garment along.
Pinned, it waits on the table where it closed, and the garment stays where the plan expects it.
"""

import numpy as np

from foldback_core.types import GRIPPER, POSE, Actions, KeyAction, RobotState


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
