from dataclasses import replace

import numpy as np
import pytest
import shapely

from foldback_camera.ingest import ingest
from foldback_core.cell import TABLE_Z
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from support.lit_tables import garment_in
from support.simulated_views import Bench


def ingested(bench, cloud, **more):
    return ingest(cloud, bench.world.cell, IngestSettings(), bench.executor.state(), **more)


def overlap(view, garment):
    found = shapely.MultiPoint(view.garment_points[:, :2]).convex_hull
    true = shapely.Polygon(garment.on_table(garment.outline))
    return found.intersection(true).area / found.union(true).area


@pytest.mark.parametrize("seed", range(5))
def test_flat_cloth_of_any_colour_is_found_and_the_arms_are_not(seed):
    bench = Bench(seed=seed)
    view = bench.look()
    assert view.points.shape == (4096, 3)
    assert overlap(view, bench.world.garment) > 0.92
    assert view.table_height(0.7, 0) == pytest.approx(TABLE_Z, abs=0.004)
    assert len(view.robot) > 500
    assert np.mean(view.points[:, 2] > 0) < 0.02


@pytest.mark.parametrize("color", [(0.05, 0.05, 0.1), (0.9, 0.3, 0.3)])
def test_glare_on_a_wooden_table_is_not_cloth(color):
    rng = np.random.default_rng(0)
    x, y = np.mgrid[-0.4:0.4:0.004, -0.5:0.5:0.004].reshape(2, -1)
    planks = rng.normal(0, 0.025, 20)[(x // 0.05).astype(int)]
    glare = 0.5 * np.exp(-(x**2 + (y - 0.1) ** 2) / 0.25**2)
    cloth = (np.abs(x + 0.3 * y) < 0.08) & (np.abs(y) < 0.3)
    colors = np.where(cloth[:, None], color, (glare + planks)[:, None] + (0.42, 0.38, 0.33))
    points = np.column_stack([x + 0.7, y, rng.normal(TABLE_Z, 0.002, len(x))])
    cloud = Cloud(points, (255 * colors.clip(0, 1)).astype(np.uint8), "base", 0.0)
    assert (garment_in(cloud) != cloth).sum() < 0.08 * cloth.sum()


def test_a_bare_table_has_no_garment():
    assert not ingested(Bench(), World(Scene(), bare=True).capture()).garment.any()


@pytest.mark.parametrize(
    ("scale", "cause"),
    [(np.nan, r"has \d{6} points, 0 of them valid"), (1000, "0 in the workspace")],
)
def test_an_empty_or_missed_crop_is_refused_with_counts(scale, cause):
    bench = Bench()
    cloud = bench.world.capture()
    with pytest.raises(FoldBackError, match=cause) as refusal:
        ingested(bench, replace(cloud, points=cloud.points * scale))
    assert refusal.value.code == ErrorCode.EMPTY_CLOUD
