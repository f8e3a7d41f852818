"""What a real cell shows, and the simulator once did not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from foldback_camera.flying_pixels import without_flying_pixels
from foldback_camera.ingest import ingest
from foldback_camera.segmentation.pieces import hangs_by_a_thread
from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.remedies.tracking import Tracker
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud
from foldback_sim.cell.scenery.clutter import Thing
from foldback_sim.cell.scenery.parts import tube
from support.lit_tables import BLACK, BLUE, TOWEL, X, Y, box, look, table
from support.simulated_views import Bench

RED = (0.75, 0.15, 0.1)
LEFT, RIGHT = box(0.68, 0.19, 0.32, 0.32), box(0.68, -0.18, 0.3, 0.3)


def without_depth(cloud, where):
    return replace(cloud, points=np.where(where[:, None], np.nan, cloud.points))


def test_a_pixel_between_two_surfaces_is_dropped_and_a_sharp_edge_is_kept():
    depths = np.tile([1.0, 1.0, 1.1, 1.2, 1.2, 1.2, 1.0, 1.0], (3, 1))
    cloud = Cloud(depths[..., None] * np.array([0, 0, 1]), None, "optical")
    dropped = np.isnan(without_flying_pixels(cloud).points[1, :, 2])
    assert np.flatnonzero(dropped).tolist() == [2]
    assert np.isfinite(cloud.points).all()


@pytest.mark.parametrize("depth", ["sharp", "blended", "patchy"])
@pytest.mark.parametrize("seed", range(2))
def test_hands_with_fittings_are_neither_garment_nor_obstacle(depth, seed):
    view = Bench(seed=seed, depth=depth, garment="tshirt").look()
    assert view.garment.sum() > 2000 and view.garment_points[:, 2].max() < TABLE_Z + 0.03
    assert not len(view.obstacles)


def test_a_cable_on_the_table_is_an_obstacle_though_it_passes_behind_the_hands():
    bench = Bench(depth="sharp", garment="napkin")
    ends = np.array([(0.3, y, TABLE_Z + 0.005) for y in (-0.3, 0.3)])
    cable = Thing("cable", "beside", tube(ends, (0.005, 0.005), np.array(RED)))
    bench.world.room = replace(bench.world.room, things=(cable,))
    found = bench.look().obstacles
    assert len(found) > 50 and np.median(found[:, 0]) == pytest.approx(0.3, abs=0.02)


def test_the_arms_are_kept_above_the_crop_and_nothing_else_is():
    view, top = Bench(depth="sharp").look(), IngestSettings().crop.high[2]
    assert (view.robot[:, 2] > top + 0.05).sum() > 500
    assert view.dense[:, 2].max() < top


def test_two_napkins_are_two_pieces_and_the_larger_is_the_garment():
    view = look(table((LEFT, BLUE, 0.002), (RIGHT, RED, 0.002)))
    assert set(view.pieces) == {0, 1, 2}
    assert view.garment_points[:, 1].min() > 0


@pytest.mark.parametrize(("join", "doubted"), [(0, False), (3, True), (20, False)])
def test_two_pieces_that_only_a_few_cells_join_get_a_second_opinion(join, doubted):
    cloth = np.zeros((100, 130), bool)
    cloth[20:70, 10:60] = cloth[20:70, 67:117] = cloth[20 : 20 + join, 60:67] = True
    assert hangs_by_a_thread(cloth, 0.006) == doubted


def test_the_garment_in_hand_is_followed_when_it_has_become_the_smaller():
    tracker, halved = Tracker(), LEFT & (X < 0.68)
    tracker.follow(look(table((LEFT, BLUE, 0.002), (RIGHT, RED, 0.002))))
    later = look(table((halved, BLUE, 0.005), (RIGHT, RED, 0.002)))
    assert later.garment_points[:, 1].max() < 0 < tracker.follow(later).garment_points[:, 1].min()
    assert not tracker.follow(look(table((RIGHT, RED, 0.002)))).garment.any()


def test_a_fold_that_lies_aside_is_not_the_garment():
    cloud, state = table((RIGHT, RED, 0.003)), look(table()).state
    view = ingest(cloud, Cell(aside=(0.68, -0.2)), IngestSettings(), state)
    assert view.pieces.any() and not view.garment.any()


def test_a_book_is_an_obstacle_and_no_garment():
    view = look(table((box(0.6, 0.1, 0.15, 0.22), RED, 0.03)))
    assert not view.garment.any()
    assert np.median(view.obstacles, axis=0) == pytest.approx((0.6, 0.1, TABLE_Z + 0.03), abs=0.015)


def test_cloth_with_no_depth_at_all_is_refused_with_its_place():
    view = look(without_depth(table((TOWEL, BLACK, 0.003)), TOWEL))
    with pytest.raises(
        FoldBackError, match=r"depth is missing .* around \(0.6\d, -?0.0\d\)"
    ) as why:
        view.require_clear_garment()
    assert why.value.code == ErrorCode.NO_GARMENT


def test_stripes_with_no_depth_are_filled_in():
    stripes = TOWEL & (Y % 0.09 < 0.04)
    view = look(without_depth(table((TOWEL, BLUE, 0.003), (stripes, BLACK, 0)), stripes))
    view.require_clear_garment()
    x, y, z = view.garment_points.T
    assert np.histogram2d(x, y, (11, 17), [(0.515, 0.845), (-0.255, 0.255)])[0].min() > 0
    assert np.abs(z - TABLE_Z).max() < 0.012


def test_a_heap_is_found_in_a_cloud_with_no_colour():
    """All of it, always. Without colour, a wave in the table's depth sometimes joins it."""
    on_cloth = []
    for seed in range(5):
        bench = Bench(garment="napkin", start="crumpled", depth="sharp", seed=seed)
        cloud = replace(bench.world.capture(), colors=None)
        view = ingest(cloud, bench.world.cell, IngestSettings(), bench.executor.state())
        near = cdist(view.garment_points[:, :2], bench.world.cloth.vertices[:, :2]) < 0.02
        assert near.any(axis=0).mean() > 0.85
        on_cloth.append(near.any(axis=1).mean())
    assert min(on_cloth) > 0.5 and np.median(on_cloth) > 0.97
