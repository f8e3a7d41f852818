"""The inspector, on the camera's view of folds whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.spatial import KDTree

from foldback_core.types import GRIPPER
from foldback_garments.folds.expectation import Carry, Expectation
from foldback_monitor.inspection.crease_error import crease_error
from foldback_monitor.inspection.inspector import FoldInspector
from support.simulated_views import Bench

NAPKIN = {"garment": "napkin", "size": (0.34, 0.34), "rotate": 0, "seed": 3, "bending": 0.018}
inspect = FoldInspector().inspect


def masked_view(bench):
    """With no bare table in the garment's mask, so that the inspector is tested alone."""
    view = bench.look()
    distances = KDTree(bench.world.cloth.vertices[:, :2]).query(view.points[:, :2])[0]
    return replace(view, garment=view.garment & (distances < 0.014))


def start():
    bench = Bench(**NAPKIN)
    stage = next(bench.stages())
    return bench, stage, inspect(None, stage[:0], bench.look())


def judged(spoil):
    bench, stage, before = start()
    bench.executor.execute(spoil(stage.copy()))
    bench.executor.home()
    return inspect(before, stage, masked_view(bench))


def one_hand_misses(stage):
    stage[:, 0, GRIPPER] = 0
    return stage


def lands_short(stage):
    stage[11:, :, :2] = stage[11, :, :2] + 0.7 * (stage[11:, :, :2] - stage[11, :, :2])
    return stage


def test_a_good_stage_is_neat_and_halves_the_outline():
    found = judged(lambda stage: stage)
    assert found.neat and found.quality > 0.7 and len(found.creases) == 1
    assert shapely.Polygon(found.expected).area == pytest.approx(0.34**2 / 2, rel=0.12)


@pytest.mark.parametrize("spoil", [one_hand_misses, lands_short])
def test_a_bad_stage_is_untidy_by_a_measure_that_is_named(spoil):
    found = judged(spoil)
    assert not found.neat and found.quality < 0.5 and " mm " in found.message


@pytest.mark.parametrize(("tail", "length"), [(0.06, 0.5), (0.02, 0.52), (0.15, 0.65)])
def test_a_tail_beyond_both_hands_may_flop_back_but_no_more_cloth_than_that(tail, length):
    flat = np.array([[0, -0.2], [0.5, -0.2], [0.5 + tail, 0], [0.5, 0.2], [0, 0.2]])
    carries = [Carry(np.array([0.5, y]), np.array([0, y])) for y in (0.2, -0.2)]
    left = Expectation(flat, np.zeros((0, 2, 2))).without_tail(carries)
    assert left.flat[:, 0].max() == pytest.approx(length)


def test_a_drag_is_not_taken_for_a_fold():
    bench, stage, before = start()
    stage[11:, :, :2] = 2 * stage[11, :, :2] - stage[11:, :, :2]
    planned = inspect(None, stage, bench.look())
    assert not len(planned.creases)
    assert np.linalg.norm(planned.flat.mean(0) - before.flat.mean(0)) > 0.25


def test_a_garment_that_is_gone_is_not_neat():
    bench, stage, before = start()
    view = bench.look()
    found = inspect(before, stage, replace(view, garment=np.zeros_like(view.garment)))
    assert (found.neat, found.message) == (False, "no garment was seen")
    assert found.quality == 0.5, "losing sight of it is no reason to start over"


def test_a_mask_that_has_strayed_from_the_garment_is_no_reason_to_start_over():
    bench, stage, before = start()
    view = bench.look()
    found = inspect(before, stage, replace(view, points=view.points + np.array([0, 0.5, 0])))
    assert not found.neat and found.quality > 0.4 and "not seen" in found.message


@pytest.mark.parametrize(
    ("crease_at", "least", "most"), [(0, 0, 0.004), (0.04, 0.025, 0.05), (0.13, 0.06, 0.2)]
)
def test_creases_are_held_to_the_nearest_known_fold(crease_at, least, most):
    towel = np.array([[0.5, -0.35], [0.9, -0.35], [0.9, 0.35], [0.5, 0.35]])
    creases = np.array([[[0.7, 0], [1, 0]], [[0.7, crease_at], [0, 1]]])
    assert least <= crease_error(Expectation(towel, creases)) <= most
