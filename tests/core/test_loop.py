"""The loop's own promises, with roles that only keep notes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.errors import ErrorCode
from foldback_core.types import GRIPPER, Plan
from support.hand_made_plans import carry, standing_still, two_stages
from support.noting_roles import Roles


def test_refinement_comes_just_before_and_after_each_window():
    roles = Roles()
    assert roles.run().stages_completed == 2
    assert roles.refined_at == [4, 12, 16, 24, 28, 36, 40, 48]


def test_mgp_long_refines_every_twelve_steps_and_judges_nothing():
    roles = Roles([False] * 30)
    assert roles.run("mgp-long").code == ErrorCode.NONE
    assert roles.refined_at == [12, 24, 36, 48]
    assert len(roles.luck) == 30


def test_the_uniform_schedule_refines_as_often_as_the_key_aligned_but_evenly():
    aligned, uniform = Roles(), Roles()
    aligned.run("no-recovery")
    uniform.run("no-recovery", overrides={"schedule": "uniform"})
    assert len(uniform.refined_at) == len(aligned.refined_at)
    assert np.ptp(np.diff([0, *uniform.refined_at, len(two_stages())])) <= 1


def test_without_rollback_repair_starts_where_the_grasp_failed():
    roles = Roles([True, False])
    roles.roll_back = None
    assert roles.run("no-rollback").retries == 1
    judged = next(i for i, event in enumerate(roles.events) if event.kind == "judged")
    lift = [motion for at, motion in roles.motions if at <= judged][-1]
    seen = next(e.observation for e in roles.events[judged:] if e.kind == "observed").state.hands
    assert np.array_equal(seen[:, :GRIPPER], lift[-1, :, :GRIPPER])
    assert seen[:, GRIPPER].tolist() == [1, 0]


def test_a_dry_run_does_not_move():
    roles = Roles()
    assert roles.run(dry_run=True).code == ErrorCode.NONE
    assert not roles.motions


def test_a_stage_gets_so_many_retries_and_remembers_each_failed_pick():
    roles = Roles([True] + [False] * 30)
    outcome = roles.run(overrides={"retries": 3})
    assert (outcome.code, outcome.retries) == (ErrorCode.RETRIES_EXHAUSTED, 3)
    left, right = roles.failures[-1].memory
    assert len(left) == 0
    assert right[:, 0] == pytest.approx([0.6, 0.65, 0.7])


def test_each_stage_has_retries_of_its_own():
    roles = Roles([True, False, False, False, True, False, False, False, True])
    outcome = roles.run(overrides={"retries": 3})
    assert (outcome.code, outcome.retries) == (ErrorCode.NONE, 6)


def test_a_blocked_view_means_looking_again_and_then_an_error_never_a_verdict():
    assert Roles([None] * 4).run().code == ErrorCode.NONE
    for method in ("foldback", "foldback-paper"):
        roles = Roles([None] * 6, [None] * 100)
        assert roles.run(method).code == ErrorCode.VIEW_BLOCKED
        assert "judged" not in [event.kind for event in roles.events]


def test_a_hand_that_is_hidden_after_its_lift_is_judged_a_step_farther_on():
    assert Roles([None] * 6).run("foldback-paper").code == ErrorCode.VIEW_BLOCKED
    roles = Roles([None] * 6, [True, False])
    outcome = roles.run()
    assert (outcome.code, outcome.retries, roles.failures[0].arms) == (ErrorCode.NONE, 1, (1,))
    judged = next(event for event in roles.events if event.kind == "judged")
    assert judged.plan.cursor == judged.key_action.stop + 1


def test_a_hand_that_the_other_arm_hides_throughout_is_left_to_the_watch():
    roles = Roles()
    seen = roles.judge
    roles.judge = lambda *asked: (
        Roles([None] * 2, [None] * 2).judge(*asked) if 1 in asked[2] else seen(*asked)
    )
    assert roles.run().code == ErrorCode.NONE
    assert {v.arm for event in roles.events for v in event.verdicts} == {0}


def test_a_hand_that_is_taken_for_empty_opens_only_once_it_is_back_on_the_table():
    roles, released = Roles([True, False]), []
    roll_back = roles.roll_back
    roles.roll_back = lambda arms: released.append(arms) or roll_back(arms)
    assert (roles.run().retries, released) == (1, [()])


def test_a_doubtful_grasp_is_judged_again_a_step_farther_on_but_not_by_the_paper():
    assert Roles([True, 0.3], [True, True]).run().retries == 0
    assert Roles([True, 0.3], [True, False]).run().retries == 1
    assert Roles([True, 0.7], [True, False]).run().retries == 1
    assert Roles([True, 0.3]).run("foldback-paper").retries == 1


@pytest.mark.parametrize("method", ["foldback", "foldback-paper", "no-rollback"])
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


@pytest.mark.parametrize("dropped", [(1,), (0, 1)])
def test_a_drop_in_the_carry_is_retraced_and_the_stage_tried_again(dropped):
    roles = Roles(carried=[arm not in dropped for arm in (0, 1)])
    outcome = roles.run()
    assert (outcome.code, outcome.retries, outcome.stages_completed) == (ErrorCode.NONE, 1, 2)
    assert roles.failures[0].arms == dropped
    seen = next(i for i, event in enumerate(roles.events) if "dropped" in event.message)
    back, opening, *_ = (motion for at, motion in roles.motions if at > seen)
    plan, pick = roles.events[seen].plan, roles.failures[0].pick
    assert np.array_equal(back[::-1, :, :3], plan.actions[min(pick.steps) : plan.cursor, :, :3])
    assert back[:, :, GRIPPER].all()
    assert (opening[:, :, GRIPPER] == [arm not in dropped for arm in (0, 1)]).all()
    assert plan.verified == 0


def test_one_bad_look_early_in_a_carry_is_no_drop():
    def retries(carried):
        roles = Roles(carried=carried)
        roles.plan = lambda *_: Plan(carry(standing_still(40), 0, 8, 11, 28))
        return roles.run().retries

    assert (retries([False]), retries([False, False])) == (0, 1)


def test_a_hand_hidden_in_the_carry_is_no_drop_and_the_paper_does_not_look():
    assert Roles(carried=[None] * 9).run().retries == 0
    roles = Roles(carried=[False] * 30)
    assert (roles.run("foldback-paper").retries, len(roles.carried)) == (0, 30)


@pytest.mark.parametrize(("method", "parked"), [("foldback", True), ("foldback-paper", False)])
def test_only_our_method_releases_and_parks_when_retries_run_out(method, parked):
    roles = Roles([True] + [False] * 30)
    outcome = roles.run(method)
    assert (outcome.code, roles.homed) == (ErrorCode.RETRIES_EXHAUSTED, parked)
    assert roles.hands[:, GRIPPER].tolist() == [not parked, False]
    assert (outcome.checkpoint is not None) == ("resume" in outcome.message) == parked


def test_a_resumed_fold_does_only_the_stages_that_are_left():
    checkpoint = Roles([True, True] + [False] * 30).run().checkpoint
    roles = Roles()
    outcome = roles.run(resume=checkpoint)
    assert (outcome.code, outcome.stages_completed, outcome.checkpoint) == (ErrorCode.NONE, 2, None)
    assert [event.stage for event in roles.events if event.kind == "judged"] == [2]


@pytest.mark.parametrize("wrong", [{"garment": "pants"}, {"method": "foldback-paper"}])
def test_a_resume_that_does_not_fit_moves_nothing_and_can_be_sent_again(wrong):
    checkpoint, roles = Roles([False] * 30).run().checkpoint, Roles()
    outcome = roles.run(resume=checkpoint, **wrong)
    assert (outcome.code, roles.motions) == (ErrorCode.BAD_INPUT, [])
    assert outcome.checkpoint is checkpoint


class Chunks(Roles):
    """Plans 16 steps ahead."""

    def plan(self, task, observation):
        return Plan(two_stages()[:16])

    def refine(self, task, observation, plan):
        self.refined_at.append(plan.cursor)
        ahead = two_stages()[plan.cursor : plan.cursor + 16]
        return replace(plan, actions=np.concatenate([plan.actions[: plan.cursor], ahead]))


def test_a_chunking_policy_is_asked_every_12_steps_until_it_adds_nothing():
    outcome = (roles := Chunks()).run("dp3")
    steps = len(two_stages())
    assert roles.refined_at == [*range(12, steps, 12), steps]
    assert (outcome.code, outcome.stages_completed) == (ErrorCode.NONE, 2)


@pytest.mark.parametrize(("luck", "stage"), [([False, True], 1), ([True, True, False], 2)])
def test_a_chunking_policy_gets_each_grasp_judged_and_rolled_back(luck, stage):
    outcome = (roles := Chunks(luck)).run("dp3-rollback")
    assert (outcome.code, outcome.stages_completed, outcome.retries) == (ErrorCode.NONE, 2, 1)
    assert [event.stage for event in roles.events if event.kind == "rolled_back"] == [stage]
    assert sum(event.kind == "judged" for event in roles.events) == 3


def test_a_foreign_object_ends_the_fold_before_any_motion():
    roles = Roles()
    view = replace(
        roles.observe(None, roles.state()),
        points=np.array([[0.6, 0.1, -0.13]]),
        garment=np.ones(1, bool),
        foreign=np.ones(1, bool),
    )
    roles.observe = lambda *_: view
    outcome = roles.run()
    assert (outcome.code, roles.motions, roles.homed) == (ErrorCode.FOREIGN_OBJECT, [], 0)
    assert "(0.60, 0.10)" in outcome.message


def test_a_hand_that_leaves_no_room_for_a_retry_lets_go_and_both_pick_again():
    class Cramped(Roles):
        def repair(self, task, observation, plan, failure):
            repair = super().repair(task, observation, plan, failure)
            return repair if len(failure.arms) == 2 else replace(repair, plan=None)

    roles = Cramped(luck=[True, False])
    outcome = roles.run()
    assert (outcome.code, outcome.retries) == (ErrorCode.NONE, 1)
    assert [failure.arms for failure in roles.failures] == [(1,), (0, 1)]
    assert Cramped(luck=[True, False]).run("foldback-paper").code == ErrorCode.NO_RETRY_FOUND
