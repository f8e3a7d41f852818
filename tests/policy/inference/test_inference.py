"""Generation, refinement and repair with the shipped policy, on one simulated view."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.cell import Cell, Limits
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.remedies.sight import off_cloth
from foldback_core.settings import Box, Task, method_named
from foldback_core.types import ARMS, Failure
from foldback_policy.inference.drafts import window_tokens
from foldback_policy.inference.paper.remasking import repair_mask
from foldback_policy.inference.paper.sampling import sample
from foldback_policy.model_files import load_policy
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.planner import LearnedPlanner
from support.simulated_views import Bench

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
methods = st.sampled_from(["foldback", "foldback-paper"]).map(method_named)
seeds = st.integers(0, 1000)


@pytest.fixture(scope="module")
def policy():
    return load_policy("towel")


@pytest.fixture(scope="module")
def view():
    return Bench(seed=3, rotate=10, size=(0.35, 0.55)).look()


@pytest.fixture(scope="module")
def plan(view):
    return LearnedPlanner(Cell()).plan(Task(), view)


def keys(plan):
    return find_key_actions(plan.actions, Task().method.windows)


def failing(plan, arms, method):
    pick = keys(plan)[0]
    memory = tuple(plan.actions[[pick.steps[a]] if a in arms else [], a, :2] for a in ARMS)
    verified = 0 if method.ranked else pick.start
    return replace(plan, cursor=pick.start, verified=verified), Failure(pick, arms, memory)


def test_the_frame_is_the_towels_box_and_loses_nothing(view, plan):
    frame, towel = (
        GarmentFrame.around(view),
        Bench(seed=3, rotate=10, size=(0.35, 0.55)).world.garment,
    )
    assert frame.centre == pytest.approx(towel.centre, abs=0.008)
    assert frame.size == pytest.approx(np.ptp(towel.outline, axis=0), abs=0.012)
    assert np.degrees(frame.yaw) == pytest.approx(10, abs=1)
    assert frame.to_actions(frame.to_features(plan.actions)) == pytest.approx(
        plan.actions, abs=1e-5
    )


@quick
@given(seed=seeds)
def test_sampling_fills_the_mask_and_touches_nothing_else(policy, view, plan, seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(plan.tokens.shape) < rng.random()
    model = policy.conditioned(policy.FRAME.unpack(plan.context), view, view.state.hands, 0)
    drafts = sample(model, plan, mask, 3, method_named("foldback-paper"), rng)
    assert (drafts.tokens >= 0).all()
    assert (drafts.tokens[:, ~mask] == plan.tokens[~mask]).all()
    assert (drafts.confidence[:, ~mask] == plan.confidence[~mask]).all()


@quick
@given(method=methods, seed=seeds, cursor=st.integers(1, 6))
def test_refinement_keeps_the_past_and_the_order(view, plan, method, seed, cursor):
    task = Task(method=method, seed=seed)
    refined = LearnedPlanner(Cell()).refine(task, view, replace(plan, cursor=cursor))
    assert np.array_equal(refined.actions[:cursor], plan.actions[:cursor])
    assert np.array_equal(refined.tokens[:, 0], plan.tokens[:, 0])
    assert np.mean(refined.tokens != plan.tokens) <= method.rho_base
    assert order_of(keys(refined)) == order_of(keys(plan))


@quick
@given(method=methods, seed=seeds, arms=st.sampled_from([(0,), (1,), (0, 1)]))
def test_repair_keeps_history_and_unmasked_tokens_and_leaves_the_failed_pick(
    view, plan, method, seed, arms
):
    method = method.model_copy(update={"batches": 12})
    broken, failure = failing(plan, arms, method)
    repair = LearnedPlanner(Cell()).repair(Task(method=method, seed=seed), view, broken, failure)
    mask = repair_mask(plan.confidence, failure.pick, keys(plan)[1:], method)
    if method.ranked:
        mask = np.outer([arm in arms for arm in ARMS], np.arange(mask.shape[1]) < 8)
    new, pick = repair.plan, keys(repair.plan)[0]
    assert np.array_equal(new.tokens[~mask], plan.tokens[~mask])
    assert np.array_equal(new.actions[: broken.verified], plan.actions[: broken.verified])
    assert order_of(keys(new)) == order_of(keys(plan))
    for arm in ARMS:
        retry, first = new.actions[pick.steps[arm], arm], plan.actions[failure.pick.steps[arm], arm]
        if arm in arms:
            assert np.linalg.norm(retry[:2] - first[:2]) >= method.exclusion_radius
        else:
            assert np.array_equal(retry, first)
            assert np.array_equal(new.actions[: new.cursor, arm], plan.actions[: new.cursor, arm])
    (chosen,) = (c.score for c in repair.candidates if c.outcome == "chosen")
    assert all(c.score <= chosen for c in repair.candidates if c.outcome == "valid")


@pytest.mark.parametrize("arm", ARMS)
def test_the_papers_repair_gets_clear_of_a_failed_pick_and_leaves_the_other_carry(view, plan, arm):
    method = method_named("foldback-paper")
    broken, failure = failing(plan, (arm,), method)
    tasks = (Task(method=method, seed=seed) for seed in range(6))
    repairs = [LearnedPlanner(Cell()).repair(task, view, broken, failure) for task in tasks]
    found = [repair.plan for repair in repairs if repair.plan]
    assert len(found) >= 5
    carry = slice(failure.pick.start, keys(plan)[1].stop), 1 - arm, slice(3)
    for each in found:  # Its lift is timed to the retry's, but keeps to the same path.
        assert {*map(tuple, each.actions[carry])} <= {*map(tuple, plan.actions[carry])}
        assert np.array_equal(each.actions[carry][-1], plan.actions[carry][-1])


def test_a_carry_goes_on_as_it_was_planned(view, plan):
    held = replace(plan, cursor=keys(plan)[0].stop)
    carrying = replace(view, state=replace(view.state, hands=plan.actions[held.cursor - 1]))
    assert LearnedPlanner(Cell()).refine(Task(), carrying, held) is held


def test_a_refinement_follows_cloth_that_has_moved(view, plan):
    moved = replace(view, points=view.points + np.array([0.012, 0, 0]))
    refined = LearnedPlanner(Cell()).refine(Task(), moved, replace(plan, cursor=4))
    step = keys(plan)[0].steps[0]
    assert (refined.actions - plan.actions)[step, :, 0] == pytest.approx(0.012, abs=0.005)


def test_a_fixed_window_is_tried_again_as_it_was(view, plan):
    method = method_named("fixed-window")
    broken, failure = failing(plan, (0,), method)
    repair = LearnedPlanner(Cell()).repair(Task(method=method), view, broken, failure)
    window = window_tokens(failure.pick)
    assert np.array_equal(repair.plan.tokens[:, window], plan.tokens[:, window])
    assert len(repair.candidates) == repair.batches


def test_with_no_place_left_the_paper_gives_up_and_the_default_tries_one_again(view, plan):
    broken, failure = failing(plan, (0,), method_named("foldback"))
    everywhere = replace(failure, memory=(view.garment_points[::-1, :2], failure.memory[1]))
    paper = Task(method=method_named("foldback-paper"))
    repair = LearnedPlanner(Cell()).repair(paper, view, broken, everywhere)
    assert (repair.plan, repair.batches, len(repair.candidates)) == (None, 3, 24)
    repair = LearnedPlanner(Cell()).repair(Task(), view, broken, everywhere)
    assert "too close to a failed pick" in repair.plan.costs


def test_a_hand_that_is_seen_off_its_model_is_sent_as_far_the_other_way(view, plan, monkeypatch):
    offsets, pick = np.array([[0.005, 0], [0, -0.004]]), keys(plan)[0]

    def refined(seen):
        monkeypatch.setattr("foldback_policy.inference.turn.hand_offsets", lambda *_: seen)
        return LearnedPlanner(Cell()).refine(Task(), view, replace(plan, cursor=pick.start)).actions

    change = (refined(offsets) - refined(0 * offsets))[pick.start :, :, :2]
    assert change == pytest.approx(np.broadcast_to(-offsets, change.shape))


def test_an_unreachable_plan_is_refused_with_counts(view):
    small = Cell(limits=Limits(workspace=Box(low=(0.3, -0.5, -0.3), high=(0.65, 0.5, 0.4))))
    with pytest.raises(FoldBackError, match=r"none of \d+ plans.*outside the workspace") as refusal:
        LearnedPlanner(small).plan(Task(), view)
    assert refusal.value.code == ErrorCode.MOTION_REFUSED


def test_a_pick_beside_the_seen_cloth_is_allowed_only_where_the_table_is_hidden(view):
    tip = view.garment_points[view.garment_points[:, 1].argmin()]
    near, far = (np.array([np.add(tip, [0, -apart, 0]), [np.nan] * 3]) for apart in (0.04, 0.08))
    hidden = replace(view, dense=view.dense[view.dense[:, 1] >= tip[1]])
    assert off_cloth(near, view)
    assert not off_cloth(near, hidden)
    assert off_cloth(far, hidden)


@pytest.mark.parametrize("arm", ARMS)
def test_one_stream_for_both_arms_is_repaired_whichever_hand_failed(view, arm):
    method = method_named("paper-backbone", {"exclusion_radius": 0})
    planner, task = LearnedPlanner(Cell()), Task(method=method)
    first = planner.plan(task, view)
    broken, failure = failing(first, (arm,), method)
    new, held = planner.repair(task, view, broken, failure).plan, 1 - arm
    at_pick = (each.actions[keys(each)[0].steps[held], held] for each in (new, first))
    assert np.array_equal(*at_pick)
