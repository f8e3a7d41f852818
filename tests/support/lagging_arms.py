"""Arms with a first-order lag and no world, and motions to run on them."""

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at, reaching_orientation
from foldback_core.types import ARMS, RobotState

AT_HOME = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))


def hands(left, right, closed=(0, 0)):
    tips = np.array([left, right], float)
    quaternions = [reaching_orientation(arm, tips[[arm]]).as_quat()[0] for arm in ARMS]
    return np.column_stack([tips, quaternions, closed])


def path(*stops, steps=6):
    """Actions from home through each `hands`, gripping on arrival."""
    rows, last = [], AT_HOME.hands
    for stop in stops:
        for share in np.linspace(0, 1, steps + 1)[1:]:
            tips = last[:, :3] + share * (stop[:, :3] - last[:, :3])
            rows.append(hands(*tips, (stop if share == 1 else last)[:, 7]))
        last = stop
    return np.array(rows)


def pick(x=0.7, y=0.2, steps=6):
    """Both hands press on the table, close, and lift."""
    return path(
        hands((x, y, TABLE_Z + 0.08), (x, -y, TABLE_Z + 0.08)),
        hands((x, y, TABLE_Z - 0.006), (x, -y, TABLE_Z - 0.006), (1, 1)),
        hands((x, y, TABLE_Z + 0.08), (x, -y, TABLE_Z + 0.08), (1, 1)),
        steps=steps,
    )


class LaggingArms:
    def __init__(self, joints=HOME):
        self.time, self.measured, self.target = 0.0, joints.copy(), joints.copy()
        self.commands, self.grips = [], []
        self.shut, self.done_at = np.zeros(2, bool), [0.0, 0.0]
        self.grip_seconds = 0.3
        self.on_tick = lambda: None
        self.stop = None

    def now(self):
        return self.time

    def tick(self):
        self.time += TICK_SECONDS
        self.measured = self.measured + 0.15 * (self.target - self.measured)
        self.on_tick()

    def require_ready(self):
        if self.stop:
            raise self.stop

    def joints(self):
        return self.measured.copy()

    def closed(self):
        return self.shut.copy()

    def command(self, joints):
        self.target = joints
        self.commands.append(joints)

    def grip(self, arm, closed):
        self.shut[arm], self.done_at[arm] = closed, self.time + self.grip_seconds
        self.grips.append((arm, closed, self.joints(), len(self.commands)))

    def fingers_done(self, arm):
        return self.time >= self.done_at[arm]


class ControlledArms(LaggingArms):
    """The same behind a trajectory controller, which a command cancels."""

    def __init__(self, joints=HOME):
        super().__init__(joints)
        self.ahead, self.trajectories = [], []

    def tick(self):
        if self.ahead:
            self.target = self.ahead.pop(0)
        super().tick()

    def follow(self, stream):
        self.ahead = list(stream)
        self.trajectories.append(stream)

    def followed(self):
        return not self.ahead

    def command(self, joints):
        if self.ahead:
            self.ahead, self.target = [], self.measured.copy()

    def misplaced_fingers(self):
        return []

    def relax(self):
        pass

    def start_delay(self):
        return 0.0
