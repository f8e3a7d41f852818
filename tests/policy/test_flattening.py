"""Choosing moves for cloth that lies in a known way. Most are told its true places."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.robot.transit import lead_in
from foldback_core.settings import Task
from foldback_core.types import Preparation
from foldback_garments.folds.neatness import fold_error
from foldback_garments.outline import rigid_fit
from foldback_garments.recognition import recognise
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.flatten.chooser import is_flat, ranked_moves
from foldback_policy.preparation.motions import PRESS, first_safe
from foldback_policy.preparation.poses import Pose
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_policy.preparation.spread import flattens_well
from foldback_policy.preparation.towing import tows
from support.flaps import true_map, turn_over
from support.simulated_views import Bench

CEILING = 0.59


def towel_with_an_end_turned_over():
    bench = Bench(garment="towel", size=(0.35, 0.5), rotate=0, bending=0.018, depth="sharp")
    turn_over(bench, (0, 0.12), np.array([0, 1]))
    return bench


def run(bench, actions, span=0.0):
    bench.executor.allow_span(span)
    bench.executor.execute(lead_in(bench.executor.state().hands, actions))
    bench.executor.home()


def first(move, seen, done=()):
    return next(carry for carry in ranked_moves(seen, CEILING, done) if carry.move == move)


def test_the_best_move_opens_a_towel_whose_end_is_turned_over():
    bench = towel_with_an_end_turned_over()
    seen = true_map(bench)
    assert not is_flat(seen, [])
    actions, carry = first_safe(ranked_moves(seen, CEILING, []), bench.look(), bench.world.cell, [])
    run(bench, actions, carry.span)
    assert is_flat(true_map(bench), [])


def test_the_shipped_network_has_a_folded_towel_opened_and_then_calls_it_ready():
    bench = Bench(garment="towel", size=(0.35, 0.5), rotate=0, bending=0.018, depth="sharp")
    turn_over(bench, (0, 0.03), np.array([0.6, 0.8]))
    preparer, done = ScriptedPreparer(bench.world.cell), []
    for _ in range(6):
        done.append(step := preparer.prepare(Task(garment="towel"), bench.look(), "fold", done))
        if step.kind == "ready":
            break
        run(bench, step.actions, step.span)
    assert (done[0].kind, done[-1].kind) == ("flatten", "ready")
    assert true_map(bench).disorder < 0.015


def test_a_sleeve_that_lies_on_the_body_is_moved_to_its_place():
    bench = Bench(garment="tshirt", seed=2, size=(0.8, 0.5), rotate=0)
    garment = bench.world.garment
    marks = garment.shape.landmarks
    turn_over(bench, marks["armpit_right"] + (0.01, 0), np.array([1, 0]))
    ends = first("move", true_map(bench)).waypoints[-1, :, :2]
    cuff = garment.on_table((marks["cuff_high_right"] + marks["cuff_low_right"]) / 2)
    assert np.linalg.norm(ends - cuff, axis=1).min() < 0.09


def test_a_lay_that_left_a_heap_is_not_made_again_at_once():
    seen = true_map(towel_with_an_end_turned_over())
    held = first("lay", seen).held
    done = [Preparation("flatten", "towel", "", move="lay", held=held)]
    again = first("lay", replace(seen, disorder=0.2), done).held
    assert abs(np.sort(abs(again), axis=0) - np.sort(abs(held), axis=0)).max() > 0.03


def test_the_fingers_go_deeper_into_a_heap_after_each_miss():
    seen = true_map(towel_with_an_end_turned_over())
    seen = replace(seen, points=seen.points + np.array([0, 0, 0.03]))
    missed = Preparation("flatten", "towel", "", failed=(0,))
    heights = [first("lay", seen, [missed] * count).waypoints[0, 0, 2] for count in (0, 1, 20)]
    assert heights[0] > heights[1] > heights[2] == PRESS


def test_what_counts_as_flat_is_eased_as_moves_fail_to_help():
    seen = replace(true_map(Bench(garment="napkin")), disorder=0.018)
    move = Preparation("flatten", "napkin", "")
    assert not is_flat(seen, [move]) and is_flat(seen, [move] * 12)


def test_a_luckier_reading_after_a_failed_grasp_does_not_end_the_flattening():
    seen = replace(true_map(Bench(garment="napkin")), disorder=0.01)
    move = Preparation("flatten", "napkin", "", disorder=0.02)
    assert is_flat(seen, [move]) and not is_flat(seen, [replace(move, failed=(0,))])


def test_long_pants_are_towed_round_without_splaying():
    bench = Bench(garment="pants", seed=714031, rotate=81)
    world, view = bench.world, bench.look()
    found = recognise(view, "pants")
    carries = tows(found, Silhouette.of(view).shape, Pose(found).cost)
    actions, _ = first_safe(carries, view, world.cell, [])
    before = world.cloth.vertices[:, :2].copy()
    bench.executor.execute(lead_in(view.state.hands, actions))
    assert abs(rigid_fit(before, world.cloth.vertices[:, :2])[0]) > np.radians(15)
    assert fold_error(world.cloth.vertices[:, :2], world.cloth.flat) < 0.04


@pytest.mark.parametrize("garment", ["towel", "tshirt"])
def test_a_garment_that_lies_flat_is_not_shown_to_the_network(garment):
    bench = Bench(garment=garment, size=(0.5, 0.45), rotate=0, depth="sharp")
    preparer = ScriptedPreparer(bench.world.cell, lambda _: pytest.fail("it read the places"))
    assert preparer.prepare(Task(garment=garment), bench.look(), "fold", []).kind == "ready"


@pytest.mark.parametrize(
    ("garment", "ceiling", "restarts"),
    [("towel", 0.45, True), ("tshirt", 0.45, False), ("pants", 0.45, False), ("pants", 0.8, True)],
)
def test_a_top_or_pants_start_over_only_if_they_can_hang_nearly_clear(garment, ceiling, restarts):
    cell = Cell.parse(
        {"limits": {"workspace": {"low": (0.22, -0.7, -0.3), "high": (1.13, 0.7, ceiling)}}}
    )
    found = SimpleNamespace(category=garment, family=garment.replace("towel", "rectangle"))
    found.outline = SimpleNamespace(size=np.array([0.5, 0.9]))
    assert flattens_well(found, cell) == restarts


def test_a_fold_starts_over_only_while_most_of_its_manoeuvres_are_left():
    bench = Bench(garment="napkin", depth="sharp")
    preparer, view = ScriptedPreparer(bench.world.cell), bench.look()
    drag, task = Preparation("drag", "napkin", ""), Task(garment="napkin")
    steps = [preparer.prepare(task, view, "fold", [drag] * count) for count in (3, 15)]
    assert [step.restartable for step in steps] == [True, False]
