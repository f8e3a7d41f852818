"""The pull that lays one corner flat."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from foldback_core.settings import Task
from foldback_core.types import GRIPPER
from foldback_policy.preparation.preparer import ScriptedPreparer
from support.simulated_views import Bench


def next_step(bench, done=()):
    preparer = ScriptedPreparer(bench.world.cell)
    return preparer.prepare(Task(garment="napkin"), bench.look(), "fold", done)


def held(step):
    """The positions of the hand while it is closed."""
    return step.actions[step.actions[..., GRIPPER] > 0.5][:, :3]


@pytest.mark.parametrize(("seed", "is_ridge"), [(1, False), (5, False), (6, False), (7, True)])
def test_a_corner_is_picked_near_its_tip_and_carried_to_where_it_belongs(seed, is_ridge):
    bench = Bench(garment="napkin", seed=seed, start="wrinkled")
    garment, cloth = bench.world.garment, bench.world.cloth
    assert bool(garment.wrinkle.ridge) == is_ridge
    tip = cloth.vertices[np.linalg.norm(cloth.flat - garment.wrinkle.corner, axis=1).argmin(), :2]
    pick, *_, place = held(next_step(bench))[:, :2]
    assert np.linalg.norm(pick - tip) < 0.045
    assert np.linalg.norm(place - garment.on_table(garment.wrinkle.corner)) < 0.045


def test_fingers_that_missed_a_flap_close_lower_and_in_the_end_give_up():
    bench = Bench(garment="napkin", seed=5, start="wrinkled")
    bench.look = cache(bench.look)  # Another frame's noise would move the pick too.
    first = next_step(bench)
    missed = replace(first, failed=(0,))
    assert held(next_step(bench, [missed]))[0, 2] < held(first)[0, 2] - 0.001
    assert next_step(bench, [missed] * 4).move != first.move


def test_a_flat_napkin_is_left_alone():
    assert next_step(Bench(garment="napkin", seed=2)).kind == "ready"
