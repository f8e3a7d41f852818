"""Choosing moves for cloth that has been laid out in a known way."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from foldback_core.cell import Cell
from foldback_core.robot.transit import lead_in
from foldback_core.settings import Task
from foldback_garments.folds.neatness import fold_error
from foldback_garments.outline import rigid_fit
from foldback_garments.recognition import recognise
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.top_view import HeightMap
from foldback_policy.preparation.flattening import flattens_well
from foldback_policy.preparation.history import History
from foldback_policy.preparation.motions import first_safe
from foldback_policy.preparation.poses import Pose
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_policy.preparation.ropes import is_a_long_towel
from foldback_policy.preparation.sides import beside_the_tuck, by_hem_and_cuff
from foldback_policy.preparation.spread import tucked_side
from foldback_policy.preparation.towing import tows
from support.simulated_views import Bench


def with_flap(bench, point, outward):
    """The view once what lies beyond that line of the flat garment has been turned over."""
    world = bench.world
    beyond = np.maximum((world.cloth.flat - point) @ outward, 0)
    vertices = world.cloth.vertices.copy()
    vertices[:, :2] = world.garment.on_table(world.cloth.flat - 2 * np.outer(beyond, outward))
    vertices[:, 2] += np.minimum(beyond, 0.015)
    world.cloth.lay(vertices)
    world.advance(0.5)
    return Silhouette.of(bench.look())


def towel_with_a_raised_end(rise):
    rng = np.random.default_rng(0)
    points = rng.uniform((0.5, -0.4, 0.002), (0.86, 0.4, 0.006), (3000, 3))
    points[points[:, 1] > 0.31, 2] += rise
    return Silhouette(points, shapely.box(0.5, -0.4, 0.86, 0.4), HeightMap(points))


def test_a_towels_tucked_end_is_found_and_left_outside_the_hands():
    assert tucked_side(towel_with_a_raised_end(0.002)) is None
    tuck = tucked_side(seen := towel_with_a_raised_end(0.005))
    assert tuck.outward == pytest.approx((0, 1))
    picks = next(beside_the_tuck(seen, tuck)).waypoints[0]
    assert np.sort(picks[:, 1]) == pytest.approx([-0.38, 0.25], abs=0.005)


def test_a_long_towel_that_is_folded_on_its_diagonal_is_not_taken_for_a_top():
    bench = Bench(seed=1, size=(0.36, 0.91), rotate=22, bending=0.02)
    corner = np.array([0.18, 0.455])
    seen = with_flap(bench, (0, 0), np.array([-0.455, 0.18]) / np.linalg.norm(corner))
    assert is_a_long_towel(seen, bench.world.garment.on_table(np.array([corner, -corner])))

    top = Bench(garment="tshirt", seed=2, size=(0.85, 0.5), rotate=0)
    marks = top.world.garment.shape.landmarks
    cuffs = np.array([marks["cuff_high_left"], marks["cuff_high_right"]])
    assert not is_a_long_towel(Silhouette.of(top.look()), top.world.garment.on_table(cuffs))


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


def test_a_heap_is_drawn_out_twice_and_spreads():
    bench = Bench(garment="napkin", size=(0.4, 0.4), start="crumpled", faults=False)
    preparer, done = ScriptedPreparer(bench.world.cell), []
    for _ in range(2):
        done.append(preparer.prepare(Task(garment="auto"), bench.look(), "fold", done))
        bench.executor.execute(done[-1].actions)
        bench.executor.home()
    assert [step.move for step in done] == ["draw", "draw"]
    assert done[1].area > done[0].area


def test_a_top_is_laid_by_a_corner_of_its_hem_and_a_cuff():
    bench = Bench(garment="tshirt", seed=2, size=(0.7, 0.5), rotate=0)
    view, garment = bench.look(), bench.world.garment
    carry = next(by_hem_and_cuff(Silhouette.of(view), recognise(view, "tshirt"), History([])))
    names, marks = zip(*garment.shape.landmarks.items(), strict=True)
    gaps = np.linalg.norm(
        carry.waypoints[0, :, None, :2] - garment.on_table(np.array(marks)), axis=2
    )
    assert {names[index].split("_")[0] for index in gaps.argmin(axis=1)} == {"hem", "cuff"}


@pytest.mark.parametrize(
    ("garment", "ceiling", "restarts"),
    [("towel", 0.45, True), ("tshirt", 0.45, False), ("pants", 0.45, False), ("pants", 0.8, True)],
)
def test_a_top_or_pants_start_over_only_if_they_can_hang_clear(garment, ceiling, restarts):
    cell = Cell.parse(
        {"limits": {"workspace": {"low": (0.22, -0.7, -0.3), "high": (1.13, 0.7, ceiling)}}}
    )
    found = SimpleNamespace(category=garment, family=garment.replace("towel", "rectangle"))
    found.outline = SimpleNamespace(size=np.array([0.5, 0.75]))
    assert flattens_well(found, cell) == restarts
