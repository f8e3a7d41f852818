"""Plans made by geometry, and then spoiled, against a simulated view."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import GRIPPER, POSITION
from foldback_garments.recognition import recognise
from foldback_garments.routes.choice import choose_route
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes
from foldback_policy.inference.truing import Reading, trued
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.staged.landmark_frame import LandmarkFrame
from support.simulated_views import Bench

TOWEL = {"seed": 3, "rotate": 10, "size": (0.35, 0.55)}


def planned(bench, moves=()):
    """The view, its frame as a plan carries it, and the actions of a route."""
    garment, view = bench.world.garment, bench.look()
    frame = LandmarkFrame.recognised(recognise(view, garment.shape.category), view.table)
    tips, stages = view.state.hands[:, POSITION], []
    for move in moves or choose_route(garment).moves:
        points = {arm: grip.point() for arm, grip in move.grips.items()}
        ends = {
            arm: Ends(np.array([*garment.on_table(p), PICK_Z]), garment.on_table(move.apply(p)))
            for arm, p in points.items()
        }
        stages.append(move.actions(tips, ends, searched_shapes()))
        tips = stages[-1][-1, :, POSITION]
    return view, LandmarkFrame.unpack(frame.pack()), np.concatenate(stages)


@pytest.fixture(scope="module")
def towel():
    return planned(Bench(**TOWEL))


def missing_by(actions, miss):
    pick, place = find_key_actions(actions, KeyActionSettings())[:2]
    spoiled = actions.copy()
    spoiled[pick.stop : place.stop, 0, :2] += miss
    return spoiled, pick, place


@pytest.mark.parametrize("miss", [(0.03, 0.0), (-0.02, 0.02)])
def test_a_place_that_misses_is_brought_back_and_no_pick_moves(towel, miss):
    view, frame, actions = towel
    spoiled, pick, place = missing_by(actions, miss)
    found = trued(Reading(spoiled, frame), pick.start, view)
    at = place.steps, place.arms, slice(2)
    assert np.linalg.norm(found[at] - actions[at], axis=1).max() < 0.012
    assert np.array_equal(found[: max(pick.steps) + 1], spoiled[: max(pick.steps) + 1])
    assert np.array_equal(found[..., 2:], spoiled[..., 2:])


def test_a_fold_of_ones_own_is_left_alone(towel):
    view, frame, actions = towel
    other, pick, _ = missing_by(actions, (0.12, 0.0))
    assert np.array_equal(trued(Reading(other, frame), pick.start, view), other)


def test_a_garment_that_was_not_recognised_has_no_known_fold(towel):
    view, _, actions = towel
    reading = Reading(actions, LandmarkFrame.of_box(GarmentFrame.around(view)))
    assert reading.strategy is None and reading.doubt == 0


def test_hands_that_carry_opposite_ways_are_doubted(towel):
    _, frame, actions = towel
    mixed, held = actions.copy(), np.flatnonzero(actions[:32, 0, GRIPPER])
    carry = slice(held[0], held[-1] + 2)
    mixed[carry, 0, :2] = actions[carry, 0, :2][::-1]
    assert Reading(actions, frame).doubt < 1 < Reading(mixed, frame).doubt


def test_a_long_sleeve_that_is_taken_far_from_its_cuff_is_doubted():
    bench = Bench(garment="long-tshirt", seed=1, size=(1.0, 0.5), rotate=0)
    route = choose_route(bench.world.garment)
    first, *rest = route.moves
    high = replace(first, grips={arm: grip.slid(0.2) for arm, grip in first.grips.items()})
    for moves, doubted in ((route.moves, False), ((high, *rest), True)):
        _, frame, actions = planned(bench, moves)
        reading = Reading(actions, frame)
        assert reading.strategy and (reading.doubt > 1) == doubted


def test_two_hands_lift_a_long_sleeve_before_they_carry_it():
    view, frame, actions = planned(Bench(garment="long-tshirt", seed=721500))
    pick, place = find_key_actions(actions, KeyActionSettings())[:2]
    raised = (trued(Reading(actions, frame), pick.start, view) - actions)[..., 2]
    assert len(pick.arms) == 2 and (raised[max(pick.steps) + 2] > 0.005).all()
    assert not raised[: min(pick.steps) + 1].any() and not raised[min(place.steps) - 4 :].any()


def test_a_lone_hand_picks_at_the_middle_of_a_narrow_strip():
    bench = Bench(seed=3, rotate=0, size=(0.28, 0.55))
    first, last = choose_route(bench.world.garment).moves[-2:]
    view, frame, meant = planned(bench, [first, last])
    (arm,), (*_, pick, place) = last.grips, find_key_actions(meant, KeyActionSettings())
    off = planned(bench, [first, replace(last, grips={arm: last.grips[arm].slid(0.03)})])[2]
    bench.executor.execute(meant[:32])
    view, steps = bench.look(), [*pick.steps, *place.steps]
    found = trued(Reading(off, frame), pick.start, view, centres=True)
    assert np.linalg.norm((off - meant)[steps, arm, :2], axis=1).min() > 0.025
    assert np.linalg.norm((found - meant)[steps, arm, :2], axis=1).max() < 0.023


def test_a_stage_that_is_made_twice_picks_bare_table(towel):
    _, frame, actions = towel
    assert not Reading(actions, frame).picks_bare_table
    assert Reading(np.concatenate([actions[:32], actions]), frame).picks_bare_table


def test_a_stage_that_carries_nothing_is_doubted(towel):
    _, frame, actions = towel
    idle = actions[:32].copy()
    idle[11:, :, :2] = idle[11, :, :2]
    assert Reading(np.concatenate([idle, actions]), frame).doubt > 1


@pytest.fixture(scope="module")
def tshirt():
    return planned(Bench(garment="tshirt", seed=2, rotate=0))


def test_a_sleeve_that_is_laid_short_is_brought_in(tshirt):
    view, frame, actions = tshirt
    pick, place = find_key_actions(actions, KeyActionSettings())[:2]
    arm, spoiled = pick.arms[0], actions.copy()
    way = actions[place.steps[0], arm, :2] - actions[pick.steps[0], arm, :2]
    spoiled[pick.stop : place.stop, arm, :2] -= 0.04 * way / np.linalg.norm(way)
    found = trued(Reading(spoiled, frame), pick.start, view)
    assert np.linalg.norm((found - actions)[place.steps[0], arm]) < 0.02
    assert np.array_equal(found[: pick.steps[0] + 1], actions[: pick.steps[0] + 1])


def test_a_short_sleeve_that_is_picked_far_from_its_tip_is_picked_nearer():
    bench = Bench(garment="tshirt", seed=2, rotate=0)
    first, *rest = choose_route(bench.world.garment).moves
    garment, marks = bench.world.garment, bench.world.garment.shape.landmarks
    tips = garment.on_table(np.array([marks["cuff_high_left"], marks["cuff_high_right"]]))
    low = replace(first, grips={arm: grip.slid(-0.05) for arm, grip in first.grips.items()})
    view, frame, actions = planned(bench, [low, *rest])
    pick = find_key_actions(actions, KeyActionSettings())[0]
    found = trued(Reading(actions, frame), pick.start, view, centres=True)
    before, after = (cdist(a[pick.steps, pick.arms, :2], tips).min(1) for a in (actions, found))
    assert (before > 0.06).all() and (after < before - 0.025).all()


def test_a_tops_last_pick_is_moved_out_to_the_edge(tshirt):
    view, frame, actions = tshirt
    *_, pick, place = find_key_actions(actions, KeyActionSettings())
    at, deep = (pick.steps[0], pick.arms[0], slice(2)), actions.copy()
    way = actions[place.steps[0], pick.arms[0], :2] - actions[at]
    way /= np.linalg.norm(way)
    deep[pick.start : pick.stop, pick.arms[0], :2] += 0.04 * way
    found = trued(Reading(deep, frame), pick.start, view, centres=True)
    assert (found[at] - actions[at]) @ way == pytest.approx(0, abs=0.015)


def test_a_tops_last_flap_comes_down_later_but_lets_go_as_low(tshirt):
    view, frame, actions = tshirt
    *_, pick, place = find_key_actions(actions, KeyActionSettings())
    raised = (trued(Reading(actions, frame), pick.start, view) - actions)[:, pick.arms[0], 2]
    assert 0.005 < raised.max() < 0.03 and raised.argmax() > (pick.steps[0] + place.steps[0]) / 2
    assert raised[place.steps[0] :] == pytest.approx(0, abs=1e-9)


def test_a_hand_that_is_seen_ahead_of_its_model_places_twice_as_far_back(towel):
    view, frame, actions = towel
    pick, place = find_key_actions(actions, KeyActionSettings())[:2]
    at = place.steps, place.arms, slice(2)
    way = actions[at][0] - actions[pick.steps[0], pick.arms[0], :2]
    offsets = np.tile(0.005 * way / np.linalg.norm(way), (2, 1))
    reading = Reading(actions, frame)
    change = trued(reading, pick.start, view, offsets=offsets) - trued(reading, pick.start, view)
    assert change[at] == pytest.approx(-2 * offsets, abs=0.002)


def test_a_top_that_is_halved_by_the_middle_of_its_edge_is_doubted(tshirt):
    _, frame, actions = tshirt
    pick, place = find_key_actions(actions, KeyActionSettings())[-4:-2]
    narrow, hands = actions.copy(), actions[pick.start : place.stop, :, :2]
    narrow[pick.start : place.stop, :, :2] = 0.2 * hands + 0.8 * hands.mean(axis=1, keepdims=True)
    assert Reading(actions, frame).doubt < 1 < Reading(narrow, frame).doubt < np.inf
