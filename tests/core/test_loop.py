"""The loop's own promises, with roles that only keep notes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.loop import fold
from foldback_core.settings import IngestSettings, Task, method_named
from foldback_core.types import GRIPPER, Observation, Plan, Repair, RobotState, Verdict
from support.hand_made_plans import two_stages

NOTHING = np.zeros((0, 3))


class Roles:
    """All four roles. `luck` gives each judged grasp's fate in turn; None is a blocked view."""

    def __init__(self, luck=()):
        self.luck, self.hands = list(luck), two_stages()[0]
        self.motions, self.refined_at, self.failures, self.events = [], [], [], []

    def run(self, method="foldback", **task):
        return fold(Task(method=method_named(method), **task), *[self] * 4, [self.events.append])

    def observe(self, settings, state, image=False):
        return Observation(0, state, NOTHING, np.zeros(0, bool), np.zeros(3), *[NOTHING] * 3)

    def ingest_settings(self, task):
        return IngestSettings()

    def plan(self, task, observation):
        return Plan(two_stages())

    def refine(self, task, observation, plan):
        self.refined_at.append(plan.cursor)
        return plan

    def repair(self, task, observation, plan, failure):
        self.failures.append(failure)
        actions = plan.actions.copy()
        actions[plan.cursor :, list(failure.arms), 0] += 0.05
        return Repair(replace(plan, actions=actions), (), 1)

    def judge(self, before, after, arms):
        fates = [self.luck.pop(0) if self.luck else True for _ in arms]
        if None in fates:
            raise FoldBackError(ErrorCode.VIEW_BLOCKED, "blocked")
        return tuple(
            Verdict(a, float(f), f, NOTHING, NOTHING) for a, f in zip(arms, fates, strict=True)
        )

    def state(self):
        return RobotState(0.0, np.zeros((2, 7)), self.hands.copy())

    begin = home = state

    def check(self, actions):
        pass

    def execute(self, actions, record=False):
        self.motions.append((len(self.events), actions))
        self.start, self.hands = self.hands, actions[-1].copy()
        return self.state()

    def roll_back(self, release):
        self.hands[:, :GRIPPER] = self.start[:, :GRIPPER]
        self.hands[list(release), GRIPPER] = 0
        return self.state()


def test_refinement_comes_just_before_and_after_each_window():
    roles = Roles()
    assert roles.run().stages_completed == 2
    assert roles.refined_at == [4, 12, 16, 24, 28, 36, 40, 48]


def test_mgp_long_refines_every_twelve_steps_and_judges_nothing():
    roles = Roles([False] * 9)
    assert roles.run("mgp-long").code == ErrorCode.NONE
    assert roles.refined_at == [12, 24, 36, 48]
    assert len(roles.luck) == 9


def test_a_dry_run_does_not_move():
    roles = Roles()
    assert roles.run(dry_run=True).code == ErrorCode.NONE
    assert not roles.motions


def test_a_stage_gets_three_retries_and_remembers_each_failed_pick():
    roles = Roles([True] + [False] * 9)
    outcome = roles.run()
    assert (outcome.code, outcome.retries) == (ErrorCode.RETRIES_EXHAUSTED, 3)
    left, right = roles.failures[-1].memory
    assert len(left) == 0
    assert right[:, 0] == pytest.approx([0.6, 0.65, 0.7])


def test_each_stage_has_retries_of_its_own():
    outcome = Roles([True, False, False, False, True, False, False, False, True]).run()
    assert (outcome.code, outcome.retries) == (ErrorCode.NONE, 6)


def test_a_blocked_view_means_looking_again_and_then_an_error_never_a_verdict():
    assert Roles([None] * 4).run().code == ErrorCode.NONE
    roles = Roles([None] * 6)
    assert roles.run().code == ErrorCode.VIEW_BLOCKED
    assert "judged" not in [event.kind for event in roles.events]


@pytest.mark.parametrize("method", ["foldback", "foldback-paper"])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(luck=st.lists(st.booleans(), max_size=10))
def test_whatever_fails_history_stays_clean_and_a_good_grasp_stays_closed(method, luck):
    roles = Roles(luck)
    roles.run(method)
    history, holding, since = np.zeros((0, 2, 8)), [], 0
    for index, event in enumerate(roles.events[2:], 2):
        assert np.array_equal(event.plan.actions[: len(history)], history)
        assert event.plan.verified >= len(history)
        history = event.plan.actions[: event.plan.verified].copy()
        if event.kind == "judged":
            assert event.plan.verified <= event.key_action.start
            for _, motion in (m for m in roles.motions if since < m[0] <= index):
                assert motion[:, holding, GRIPPER].all()
            holding, since = holding + [v.arm for v in event.verdicts if v.verified], index
            if all(verdict.verified for verdict in event.verdicts):
                holding = []


@pytest.mark.parametrize(("method", "verified"), [("foldback", 24), ("foldback-paper", 28)])
def test_the_approach_is_history_at_once_only_in_the_papers_method(method, verified):
    roles = Roles()
    roles.run(method)
    assert [e.plan.verified for e in roles.events if e.kind == "judged"][1] == verified
