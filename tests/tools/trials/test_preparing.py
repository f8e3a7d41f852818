"""Whole folds of garments that do not lie ready, or are not named."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task, method_named
from foldback_core.types import GARMENTS
from foldback_sim.cell.world import World
from foldback_sim.physics.crossings import crossings
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import as_prepared
from foldback_tools.trials.trial import fold_in
from support.command import run

NAPKIN = Scene(garment="napkin", size=(0.3, 0.3), seed=502001, faults=False, depth="sharp")


def laid_at(scene, x, y, degrees):
    world = World(scene)
    garment = replace(world.garment, centre=np.array([x, y]), yaw=np.radians(degrees))
    vertices = world.cloth.vertices.copy()
    vertices[:, :2] = garment.on_table(world.cloth.flat)
    world.cloth.lay(vertices)
    world.advance(0.5)
    return world


def fold(world, method="foldback", paper_metrics=False, overrides=None, **task):
    events = []
    task = Task(**{"garment": "auto", "method": method_named(method, overrides), **task})
    trial = fold_in(world, task, observers=[events.append], paper_metrics=paper_metrics)
    return trial, [event.preparation for event in events if event.kind == "preparing"]


@pytest.mark.parametrize("garment", ["towel", "pants", "tshirt"])
def test_a_heap_covers_half_its_area_or_less(garment):
    size = (0.5, 0.4) if garment == "tshirt" else (0.3, 0.45)
    world = World(Scene(garment=garment, size=size, start="crumpled"))
    assert world.cloth.cover <= 0.5 and not world.cloth.holds(0)


@pytest.mark.parametrize("garment", GARMENTS)
def test_any_garment_can_start_wrinkled(garment):
    world = World(Scene(garment=garment, start="wrinkled", seed=2, friction=0.8))
    moved = world.cloth.vertices[:, :2] - world.garment.on_table(world.cloth.flat)
    assert np.linalg.norm(moved, axis=1).max() > 0.02


def test_the_layers_of_a_heap_do_not_pass_through_each_other():
    cloth = World(Scene(garment="tshirt", size=(0.7, 0.6), start="crumpled", seed=2)).cloth
    assert crossings(cloth.vertices, cloth.triangles) < 20


def test_a_heap_that_stays_one_ends_parked_with_what_was_seen():
    heap = Scene(garment="tshirt", size=(0.5, 0.4), start="crumpled", faults=False)
    trial, steps = fold(World(heap), overrides={"manoeuvres": 1}, garment="tshirt")
    assert (trial.outcome.code, len(steps)) == (ErrorCode.UNFAMILIAR_GARMENT, 1)
    assert "after 1 moves" in trial.outcome.message and "mm high" in trial.outcome.message
    assert np.allclose(trial.world.joints, trial.world.cell.model.home, atol=0.02)


def test_the_papers_method_refuses_a_heap_without_moving():
    heap = Scene(garment="towel", seed=502001, start="crumpled")
    trial, _ = fold(World(heap), "foldback-paper", garment="towel")
    assert trial.outcome.code == ErrorCode.UNFAMILIAR_GARMENT and not trial.world.grasps.log


def test_a_napkin_in_a_corner_is_dragged_in_folded_and_put_aside():
    trial, steps = fold(laid_at(NAPKIN, 0.45, 0.4, 10), put_aside=True)
    assert [step.kind for step in steps] == ["drag", "aside"]
    assert trial.outcome.code == ErrorCode.NONE and trial.score.neat
    middle = trial.world.cloth.vertices[:, :2].mean(axis=0)
    assert np.linalg.norm(middle - trial.world.cell.aside) < 0.08
    assert np.linalg.norm(as_prepared(trial.world)[0].centre - (0.68, 0)) < 0.12


def test_a_towel_too_long_for_its_turn_is_turned_under_the_papers_method_too():
    towel = Scene(size=(0.3, 0.96), faults=False, seed=4, depth="sharp")
    trial, steps = fold(laid_at(towel, 0.68, 0, 90), "no-recovery")
    assert steps[0].kind == "turn" and trial.outcome.stages_completed >= 2


def test_putting_aside_needs_a_place_before_anything_moves():
    world = World(NAPKIN)
    world.cell = world.cell.model_copy(update={"aside": None})
    with pytest.raises(FoldBackError, match="`aside` in the cell file"):
        fold(world, put_aside=True)
    assert not world.grasps.log


def test_a_resumed_fold_needs_that_place_before_anything_moves_too():
    world = World(NAPKIN)

    def stop(event):
        if event.kind == "judged" and event.stage == 2:
            raise FoldBackError(ErrorCode.CANCELED, "cancelled")

    checkpoint = fold_in(world, Task(garment="napkin"), observers=[stop]).outcome.checkpoint
    world = World(NAPKIN)
    world.cell = world.cell.model_copy(update={"aside": None})
    assert checkpoint.stages_completed == 1
    with pytest.raises(FoldBackError, match="`aside` in the cell file"):
        fold_in(world, Task(garment="napkin", put_aside=True), resume=checkpoint)
    assert not world.grasps.log


def test_the_next_garment_lies_in_the_same_cell():
    world = World(NAPKIN)
    world.advance(1.0)
    later = world.with_garment(world.scene.followed_by("tshirt"))
    assert later.garment.shape.category == "tshirt"
    assert (later.cell, later.time) == (world.cell, world.time)
    trial, _ = fold(later, dry_run=True)
    assert trial.outcome.code == ErrorCode.NONE and trial.outcome.garment in ("tshirt", "shirt")


def test_a_heap_is_not_demonstrated(capfd, tmp_path):
    done = run(capfd, "demos", "--start", "crumpled", "--sketched", "--out", tmp_path / "data")
    assert done.status == 2 and "flat or wrinkled" in done.err
    assert not (tmp_path / "data").exists()


def test_the_flag_puts_a_fold_aside_and_judges_it_there(capfd):
    flags = "--size", "0.35x0.5", "--faults", "off", "--depth", "sharp", "--put-aside", "--json"
    result = run(capfd, "fold", *flags).json
    told = [
        event["kind"] for event in result["events"] if event["kind"] in ("verdict", "preparing")
    ]
    assert (told[0], told[1], told[-1]) == ("verdict", "preparing", "verdict")
    assert result["neat"] and result["judged_neat"]
