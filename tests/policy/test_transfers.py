"""The motions that carry cloth between the pile, the table, the stack and the rejects."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task
from foldback_core.types import Preparation
from foldback_policy.preparation.laundry.heaps import takings
from foldback_policy.preparation.laundry.stacking import stackings
from foldback_policy.preparation.motions import ends_of
from foldback_policy.preparation.preparer import ScriptedPreparer
from support.laundry_views import CELL, MIDDLE, patch, view_of

PLACES = CELL.laundry
FOLD = shapely.box(0.55, -0.15, 0.80, 0.15)


def creases(*flaps):
    return np.array([[MIDDLE, flap] for flap in flaps], float)


def step(aim, patches, done=(), cell=CELL):
    return ScriptedPreparer(cell).prepare(Task(), view_of(patches), aim, done)


def test_the_pile_is_pinched_just_under_its_top_and_deeper_after_a_miss():
    xy = patch(PLACES.pile)[:, :2]
    peak = np.add(PLACES.pile, (0.04, 0.03))
    points = np.column_stack([xy, 0.12 - 0.5 * np.linalg.norm(xy - peak, axis=1)])
    first, second = (next(takings(points, misses)).waypoints[0, 0] for misses in (0, 1))
    assert first[:2] == pytest.approx(peak, abs=0.015)
    assert 0.08 < second[2] < first[2] < 0.11


@pytest.mark.parametrize(
    ("flaps", "side"),
    [([(1, 0), (0, 1)], 0.55), ([(-1, 0), (0, 1)], 0.80), ([(1, 0), (0, -1), (0, 1)], 0.55)],
)
def test_a_fold_is_held_by_the_open_side_across_its_last_crease(flaps, side):
    picks = next(stackings(FOLD, creases(*flaps), np.array(PLACES.stack), 0.0)).waypoints[0]
    assert picks[:, 0] == pytest.approx([side] * 2, abs=0.05)


def test_two_hands_can_stack_a_folded_napkin():
    napkin = [patch(MIDDLE, 0.01, (0.14, 0.14), pitch=0.005)]
    picks = ends_of(step("stack", napkin, [Preparation("ready", "napkin", "")]))[0]
    assert np.linalg.norm(picks[0] - picks[1]) > 0.1 and abs(picks - MIDDLE).max() < 0.065


def test_a_fold_clears_the_stack_and_stays_taut_as_it_comes_down():
    height, place = 0.08, np.array(PLACES.stack)
    hands = next(stackings(FOLD, creases((-1, 0), (0, 1)), place, height)).waypoints
    spans = np.linalg.norm(hands[:, 0] - hands[:, 1], axis=1)
    assert spans == pytest.approx(spans[0])
    path, hang = hands.mean(axis=1), hands[0, 0, 0] - 0.55
    assert path[-4, 2] > height + hang
    steps = np.diff(path[-3:], axis=0)
    assert (steps[:, 0] > -steps[:, 2]).all()
    assert path[-1, :2] + (0.125 - hang, 0) == pytest.approx(place)
    assert height < path[-1, 2] < height + 0.02


@pytest.mark.parametrize(
    ("aim", "start", "end", "hands"),
    [
        ("table", PLACES.pile, (0.68, 0.3), 1),
        ("rejects", MIDDLE, PLACES.rejects, 1),
        ("pile", MIDDLE, PLACES.pile, 1),
        ("stack", MIDDLE, PLACES.stack, 2),
    ],
)
def test_the_arms_can_make_each_carry_and_make_it_once(aim, start, end, hands):
    patches, done = [patch(start, pitch=0.005)], [Preparation("ready", "towel", "")]
    carry = step(aim, patches, done)
    picks, places = ends_of(carry)
    assert np.isfinite(picks[:, 0]).sum() == hands
    assert np.nanmean(picks, axis=0) == pytest.approx(start, abs=0.11)
    assert np.nanmean(places, axis=0) == pytest.approx(end, abs=0.13)
    assert step(aim, patches, [*done, carry]).kind == "ready"
    with pytest.raises(FoldBackError, match="6 grasps failed"):
        step(aim, patches, [replace(carry, failed=(1,))] * 6)


def test_cloth_beyond_the_reach_of_the_arm_by_its_place_goes_by_way_of_the_middle():
    relay = step("rejects", [patch((0.8, 0.6), sides=(0.12, 0.12))])
    assert ends_of(relay)[1][0] == pytest.approx(MIDDLE, abs=0.05)
    drop = step("rejects", [patch(MIDDLE)], [relay])
    assert ends_of(drop)[1][1] == pytest.approx(PLACES.rejects, abs=0.01)


def test_a_place_out_of_reach_is_refused_before_the_first_take():
    laundry = PLACES.model_copy(update={"rejects": (1.1, -1.15)})
    with pytest.raises(FoldBackError, match=r"laundry\.rejects.* out of reach") as refusal:
        step("table", [patch(PLACES.pile)], cell=CELL.model_copy(update={"laundry": laundry}))
    assert refusal.value.code == ErrorCode.BAD_INPUT
