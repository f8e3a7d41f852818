"""Preparing, inspecting and mending in the loop, with roles that only keep notes."""

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import GRIPPER
from support.noting_roles import GOOD, AllRoles, Roles

POOR, SPOILED = 0.3, 0.005


@pytest.mark.parametrize("method", ["foldback", "mgp-long"])
def test_every_method_gets_its_drags_with_each_lift_judged_before_any_plan(method):
    roles = AllRoles(needs=["turn", "drag"])
    outcome = roles.run(method, garment="auto")
    assert (outcome.code, outcome.garment, roles.planned_for) == (0, "napkin", ["napkin"])
    told = roles.told("preparing", "judged", "recognised", "planned")
    assert told[:6] == [*["preparing", "judged"] * 2, "recognised", "planned"]


@pytest.mark.parametrize("luck", [[True, False], [None] * 8])
def test_a_lift_that_fails_or_is_unseen_is_put_back_and_the_preparer_told(luck):
    roles = AllRoles(needs=["drag"], luck=luck, carried=luck)
    roles.run()
    (tried,) = roles.asked[1][1]
    assert tried.failed == ((1,) if luck[0] else (0, 1))
    (_, lift), (_, back) = roles.motions[1:3]
    assert np.array_equal(back[:-1], lift[::-1]) and not back[-1, :, GRIPPER].any()


@pytest.mark.parametrize(("seen_holds", "failed"), [(True, ()), (False, (1,))])
def test_if_an_arm_hides_one_hand_the_other_decides(seen_holds, failed):
    luck = [None, seen_holds] * 4
    roles = AllRoles(needs=["drag"], luck=luck, carried=luck)
    roles.run()
    assert roles.asked[1][1][0].failed == failed


def test_a_dry_run_says_what_it_would_do_first_and_moves_nothing():
    roles = AllRoles(needs=["drag"])
    outcome = roles.run(dry_run=True)
    assert outcome.code == ErrorCode.NONE and "drag" in outcome.message
    assert not (roles.motions or roles.homed or roles.planned_for)


def test_a_garment_that_no_plan_reaches_is_turned_if_that_could_help():
    roles = AllRoles(needs=["ready", "turn"], refusals=1)
    assert roles.run().code == ErrorCode.NONE and len(roles.planned_for) == 2
    stuck = AllRoles(refusals=1)
    assert stuck.run().code == ErrorCode.MOTION_REFUSED and not stuck.motions


@pytest.mark.parametrize(
    ("refusals", "code"), [(2, ErrorCode.NONE), (3, ErrorCode.UNFAMILIAR_GARMENT)]
)
def test_a_garment_is_refused_only_after_three_looks(refusals, code):
    roles = AllRoles(refusals=refusals)
    roles.refusal = ErrorCode.UNFAMILIAR_GARMENT
    assert (roles.run().code, len(roles.planned_for)) == (code, 3)


def test_a_preparer_that_is_never_content_is_stopped():
    roles = AllRoles(needs=["drag"] * 100)
    assert roles.run(overrides={"manoeuvres": 2, "restarts": 1}).code == ErrorCode.NO_PLAN
    assert len(roles.told("preparing")) < 12


def test_only_the_default_method_judges_stages_and_fails_an_untidy_fold():
    roles = AllRoles(qualities=[POOR, POOR])
    outcome = roles.run(overrides={"restarts": 0})
    assert (outcome.code, outcome.judged_neat, outcome.quality) == (ErrorCode.UNTIDY, False, POOR)
    assert "went wrong in stage 1" in outcome.message and outcome.ran_to_its_end
    paper = AllRoles(qualities=[SPOILED])
    outcome = paper.run("foldback-paper")
    assert (outcome.code, outcome.judged_neat, outcome.quality) == (ErrorCode.NONE, False, SPOILED)
    assert paper.told("inspected", "mending", "verdict") == ["verdict"]


def test_a_spoiled_fold_is_flattened_and_begun_again():
    roles = AllRoles(needs=["ready", "flatten"], qualities=[GOOD, SPOILED, SPOILED])
    outcome = roles.run()
    assert (outcome.code, outcome.judged_neat, outcome.stages_completed) == (0, True, 2)
    assert roles.told("planned", "mending", "preparing") == [
        *("planned", "mending", "preparing", "planned")
    ]


def test_a_fold_that_is_only_just_untidy_is_reported_and_left():
    roles = AllRoles(needs=["ready", "flatten"], qualities=[GOOD, POOR, POOR])
    assert (roles.run().code, len(roles.planned_for)) == (ErrorCode.UNTIDY, 1)


def test_what_would_not_be_flattened_again_is_left_folded():
    roles = AllRoles(qualities=[SPOILED] * 3)
    roles.restartable = False
    assert (roles.run().code, len(roles.planned_for)) == (ErrorCode.UNTIDY, 1)


def test_starting_over_is_bounded_and_ends_untidy():
    roles = AllRoles(qualities=[SPOILED] * 100)
    assert roles.run().code == ErrorCode.UNTIDY and len(roles.planned_for) == 3
    outcome = AllRoles(needs=["ready", "hopeless"], qualities=[SPOILED] * 3).run()
    assert outcome.code == ErrorCode.UNTIDY
    assert "stage 1" in outcome.message and "still a heap" in outcome.message


def test_only_a_neat_fold_is_put_aside():
    roles = AllRoles(needs=["ready", "aside"])
    assert roles.run(put_aside=True).code == ErrorCode.NONE
    assert roles.told("verdict", "preparing") == ["verdict", "preparing", "verdict"]
    untidy = AllRoles(needs=["ready", "aside"], qualities=[POOR] * 2)
    untidy.restartable = False
    assert untidy.run(put_aside=True).code == ErrorCode.UNTIDY and not untidy.told("preparing")
    assert Roles().run(put_aside=True).code == ErrorCode.BAD_INPUT


def test_the_verdict_is_of_the_fold_as_it_is_left_aside():
    roles = AllRoles(needs=["ready", "aside"], qualities=[GOOD, GOOD, POOR])
    outcome = roles.run(put_aside=True)
    assert (outcome.code, outcome.judged_neat, outcome.quality) == (ErrorCode.UNTIDY, False, POOR)
    stuck = AllRoles(needs=["ready", "aside", "hopeless"])
    assert not stuck.run(put_aside=True).judged_neat


class Choosy(AllRoles):
    """Its planner folds only the `known` garments."""

    def __init__(self, known, code):
        super().__init__(needs=["drag"])
        self.known, self.code = known, code

    def ingest_settings(self, task):
        if task.garment not in self.known:
            raise FoldBackError(self.code, "not with this method or model")
        return super().ingest_settings(task)


@pytest.mark.parametrize("code", [ErrorCode.BAD_INPUT, ErrorCode.BAD_MODEL])
def test_auto_is_refused_before_any_motion_if_the_planner_refuses_every_category(code):
    roles = Choosy((), code)
    assert (roles.run("chunks", garment="auto").code, roles.motions) == (code, [])


def test_auto_goes_ahead_if_the_planner_folds_any_category():
    roles = Choosy(("shirt",), ErrorCode.UNKNOWN_GARMENT)
    roles.run(garment="auto")
    assert roles.told("recognised", "preparing")[0] == "preparing"
