"""Nothing but laundry is picked, whatever the camera comes to show and whenever it does."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.errors import ErrorCode
from foldback_core.types import GRIPPER, Repair
from support.hand_made_plans import two_stages
from support.noting_roles import EYE, AllRoles


def patch(x, y, deep, wide, z=-0.15):
    xs, ys = np.mgrid[-deep / 2 : deep / 2 : 0.01, -wide / 2 : wide / 2 : 0.01].reshape(2, -1)
    return np.column_stack([x + xs, y + ys, np.full(len(xs), z)])


TABLE = patch(0.6, 0, 0.6, 0.9)
TOWEL = (abs(TABLE[:, 0] - 0.6) < 0.15) & (abs(TABLE[:, 1]) < 0.22)
CLEAR = {"points": TABLE, "dense": TABLE, "garment": TOWEL}
PHONE_ON_IT = {"foreign": TOWEL & (np.hypot(TABLE[:, 0] - 0.66, TABLE[:, 1]) < 0.04)}
PHONE_AT_THE_PICK = {"obstacles": patch(0.6, 0.27, 0.14, 0.07)}
MUG_FAR_OFF = {"obstacles": patch(0.35, -0.42, 0.08, 0.08, -0.05)}
GONE = {"garment": np.zeros(len(TABLE), bool)}
MOVED = {"garment": TOWEL & (TABLE[:, 1] < 0.1)}
SIGHTS = [
    (PHONE_ON_IT, ErrorCode.FOREIGN_OBJECT, "(0.66, 0.00)"),
    (PHONE_AT_THE_PICK, ErrorCode.FOREIGN_OBJECT, "(0.60, 0.2"),
    (GONE, ErrorCode.NO_GARMENT, "no longer on the table"),
]


def arm_before(place):
    return {"obstacles": patch(0, 0, 0.1, 0.1, 0) + (EYE + place) / 2}


class Watched(AllRoles):
    """Its views show a towel, and also `sight` while `when` holds."""

    def __init__(self, sight, when, **roles):
        super().__init__(**roles)
        self.sight, self.when, self.looks, self.motions_before = sight, when, 0, None

    def observe(self, settings, state, image=False):
        view, self.looks = replace(super().observe(settings, state), **CLEAR), self.looks + 1
        if not self.when(self):
            return view
        if self.motions_before is None:
            self.motions_before, self.hands_then = len(self.motions), self.hands.copy()
        return replace(view, **self.sight)

    @property
    def closings_since(self):
        steps = [self.hands_then[None], *(m for _, m in self.motions[self.motions_before :])]
        return (np.diff(np.concatenate(steps)[..., GRIPPER], axis=0) > 0).sum()


def after(kind):
    return lambda roles: bool(roles.told(kind))


def test_a_hand_on_the_garment_is_refused_with_no_motion():
    roles = Watched(PHONE_ON_IT, lambda _: True, needs=["flatten"])
    assert (roles.run().code, roles.motions, roles.homed) == (ErrorCode.FOREIGN_OBJECT, [], 0)


@pytest.mark.parametrize(("sight", "code", "words"), SIGHTS)
@pytest.mark.parametrize("method", ["foldback", "foldback-paper", "no-recovery", "mgp-long"])
@pytest.mark.parametrize("since", ["planned", "stage_done"])
def test_no_stage_of_any_method_picks_once_the_view_has_changed(sight, code, words, method, since):
    roles = Watched(sight, after(since))
    outcome = roles.run(method)
    assert (outcome.code, roles.closings_since) == (code, 0) and words in outcome.message
    assert (outcome.checkpoint is not None) == (method == "foldback")


@pytest.mark.parametrize(("sight", "code", "words"), SIGHTS)
def test_a_retry_gets_its_last_look(sight, code, words):
    roles = Watched(sight, after("repaired"), luck=[False, False])
    roles.repair = lambda task, view, plan, failure: Repair(plan, (), 1)
    assert (roles.run().code, roles.closings_since) == (code, 0)


@pytest.mark.parametrize(("sight", "code", "words"), SIGHTS)
@pytest.mark.parametrize("needs", [["drag"], ["flatten"], ["ready", "aside"]])
def test_a_scripted_motion_gets_its_last_look(sight, code, words, needs):
    roles = Watched(sight, after("preparing"), needs=needs)
    assert (roles.run(put_aside=True).code, roles.closings_since) == (code, 0)


def test_a_thing_that_shows_up_from_under_a_heap_stops_the_flattening():
    roles = Watched(PHONE_ON_IT, lambda roles: roles.homed, needs=["flatten"] * 3)
    assert (roles.run().code, len(roles.told("preparing"))) == (ErrorCode.FOREIGN_OBJECT, 1)


def test_the_default_does_not_pick_at_bare_table_beside_the_garment():
    roles = Watched(MOVED, after("stage_done"))
    outcome = roles.run()
    assert (outcome.code, roles.closings_since) == (ErrorCode.NO_GARMENT, 0)
    assert "(0.60, 0.20)" in outcome.message


def test_a_thing_that_is_out_of_the_way_changes_nothing():
    outcome = Watched(MUG_FAR_OFF, lambda _: True).run()
    assert (outcome.code, outcome.judged_neat) == (ErrorCode.NONE, True)


@pytest.mark.parametrize("sight", [PHONE_ON_IT, PHONE_AT_THE_PICK, GONE])
def test_no_one_false_frame_ends_a_fold(sight):
    (plain := Watched({}, lambda _: False, needs=["drag"])).run()
    for frame in range(1, plain.looks + 1):
        roles = Watched(sight, lambda roles, frame=frame: roles.looks == frame, needs=["drag"])
        outcome = roles.run()
        assert (outcome.code, outcome.judged_neat) == (ErrorCode.NONE, True)


def test_one_frame_that_misses_a_thing_does_not_let_it_be_picked():
    roles = Watched(PHONE_AT_THE_PICK, lambda roles: roles.looks != 4)
    assert (roles.run().code, roles.closings_since) == (ErrorCode.FOREIGN_OBJECT, 0)


@pytest.mark.parametrize("sight", [PHONE_ON_IT, arm_before((0.6, 0, -0.15)), GONE])
def test_a_fold_that_someone_reaches_for_is_left_and_not_judged(sight):
    roles = Watched(sight, lambda roles: roles.homed, qualities=[0.9, 0.0, 0.0])
    outcome = roles.run()
    assert (outcome.code, outcome.judged_neat, roles.closings_since) == (ErrorCode.NONE, False, 0)
    assert "not judged" in outcome.message


def test_a_fold_that_someone_reaches_for_is_not_put_aside():
    roles = Watched(PHONE_ON_IT, lambda roles: roles.homed, needs=["ready", "aside"])
    assert (roles.run(put_aside=True).code, roles.closings_since) == (ErrorCode.FOREIGN_OBJECT, 0)


def test_starting_over_needs_a_second_view_that_is_clear_and_agrees():
    doubted = Watched({}, lambda _: False, qualities=[0.9, 0.0, 0.9])
    hidden = Watched(PHONE_ON_IT, after("verdict"), qualities=[0.9, 0.0, 0.0])
    for roles in (doubted, hidden):
        roles.run()
        assert len(roles.planned_for) == 1


@pytest.mark.parametrize("needs", [[], ["drag"]])
def test_someone_who_hides_a_lift_is_named_and_the_arms_keep_still(needs):
    sight, blocked = arm_before((0.6, 0.2, 0.0)), [None] * 100
    roles = Watched(
        sight,
        lambda roles: roles.hands[:, GRIPPER].any() and roles.hands[0, 2] == 0,
        needs=needs,
        luck=blocked,
        carried=blocked,
    )
    outcome = roles.run()
    assert (outcome.code, len(roles.motions)) == (ErrorCode.VIEW_BLOCKED, roles.motions_before)
    assert "someone or something at (1.00, 0.3" in outcome.message


@pytest.mark.parametrize("method", ["foldback", "foldback-paper"])
def test_with_nobody_there_a_lift_that_stays_hidden_is_put_back_down(method):
    roles = Watched({}, lambda _: False, luck=[None] * 100, carried=[None] * 100)
    outcome = roles.run(method)
    assert outcome.code == ErrorCode.VIEW_BLOCKED and "put back down" in outcome.message
    assert np.array_equal(roles.hands[:, :3], two_stages()[8, :, :3])
    assert not roles.hands[:, GRIPPER].any()
