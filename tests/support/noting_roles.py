"""Camera, planner, monitor and executor that only keep notes."""

from dataclasses import replace

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.loop import fold
from foldback_core.settings import IngestSettings, Task, method_named
from foldback_core.types import (
    GRIPPER,
    Inspection,
    Observation,
    Plan,
    Preparation,
    Repair,
    RobotState,
    Verdict,
)
from support.hand_made_plans import two_stages

NOTHING, TABLE = np.zeros((0, 3)), np.array([0, 0, -1.0])
EYE = np.array([1.4, 0.5, 0.8])
DRAG = two_stages()[: len(two_stages()) // 2]
NOWHERE = np.zeros((0, 2))
GOOD = 0.9


class Roles:
    """All four roles. `luck` gives each lifted grasp's fate in turn; None is a blocked view.

    `carried` gives the same for each look at a hand during a carry.
    """

    def __init__(self, luck=(), carried=()):
        self.luck, self.carried, self.hands = list(luck), list(carried), two_stages()[0]
        self.lifted, self.homed = False, 0
        self.motions, self.refined_at, self.failures, self.events = [], [], [], []

    def run(self, method="foldback", resume=None, overrides=None, **task):
        task = Task(method=method_named(method, overrides), **task)
        return fold(task, *[self] * 4, [self.events.append], resume)

    def observe(self, settings, state, image=False):
        return Observation(0, state, NOTHING, np.zeros(0, bool), TABLE, NOTHING, NOTHING, EYE)

    def ingest_settings(self, task):
        return IngestSettings()

    def plan(self, task, observation):
        return Plan(two_stages())

    def resume(self, task, observation, plan, before):
        return plan

    def refine(self, task, observation, plan):
        self.refined_at.append(plan.cursor)
        return plan

    def repair(self, task, observation, plan, failure):
        self.failures.append(failure)
        actions = plan.actions.copy()
        actions[plan.cursor :, list(failure.arms), 0] += 0.05
        return Repair(replace(plan, actions=actions), (), 1)

    def judge(self, before, after, arms):
        luck = self.luck if self.lifted else self.carried
        fates = [luck.pop(0) if luck else True for _ in arms]
        if None in fates:
            raise FoldBackError(ErrorCode.VIEW_BLOCKED, "blocked")
        return tuple(
            Verdict(a, float(f), f > 0.5, NOTHING, NOTHING)
            for a, f in zip(arms, fates, strict=True)
        )

    def state(self):
        return RobotState(0.0, np.zeros((2, 7)), self.hands.copy())

    begin = state

    def home(self):
        self.homed += 1
        return self.state()

    def check(self, actions):
        pass

    def execute(self, actions, record=False):
        self.motions.append((len(self.events), actions))
        self.start, self.hands, self.lifted = self.hands, actions[-1].copy(), record
        return self.state()

    def roll_back(self, release):
        self.hands[:, :GRIPPER] = self.start[:, :GRIPPER]
        self.hands[list(release), GRIPPER] = 0
        return self.state()


class AllRoles(Roles):
    """`needs` is what the preparer asks for in turn, and `qualities` what the inspector finds."""

    refusal, restartable = ErrorCode.MOTION_REFUSED, True

    def __init__(self, needs=(), qualities=(), refusals=0, **luck):
        super().__init__(**luck)
        self.needs, self.qualities = list(needs), list(qualities)
        self.refusals, self.asked, self.planned_for = refusals, [], []

    def run(self, method="foldback", overrides=None, **task):
        task = Task(method=method_named(method, overrides), **task)
        return fold(task, *[self] * 4, [self.events.append], None, self, self)

    def plan(self, task, observation):
        self.planned_for.append(task.garment)
        if len(self.planned_for) <= self.refusals:
            raise FoldBackError(self.refusal, "out of reach")
        return super().plan(task, observation)

    def prepare(self, task, observation, aim, done):
        self.asked.append((aim, tuple(done)))
        kind = self.needs.pop(0) if self.needs else "ready"
        if kind == "hopeless":
            raise FoldBackError(ErrorCode.UNFAMILIAR_GARMENT, "still a heap")
        ready = Preparation(
            "ready", "napkin", "saw it", landmarks=np.zeros((4, 3)), restartable=self.restartable
        )
        return ready if kind == "ready" else replace(ready, kind=kind, message=kind, actions=DRAG)

    def inspect(self, before, actions, observation):
        found = Inspection(True, GOOD, "so", NOWHERE, np.zeros((0, 2, 2)), NOWHERE, 0.002)
        quality = self.qualities.pop(0) if before and self.qualities else GOOD
        return replace(found, neat=quality >= 0.5, quality=quality)

    def told(self, *kinds):
        return [event.kind for event in self.events if event.kind in kinds]
