from dataclasses import replace

import numpy as np
import pytest

from foldback_camera.cropping import to_base
from foldback_camera.ingest import ingest
from foldback_core.settings import IngestSettings
from support.simulated_views import Bench


@pytest.fixture(scope="module")
def bench():
    return Bench(depth="sharp")


def photo_of(bench, cloud):
    return ingest(cloud, bench.world.cell, IngestSettings(), bench.executor.state()).photo


def pixels(photo, points):
    scaled = points @ photo.projection[:, :3].T + photo.projection[:, 3]
    return (scaled[:, 1::-1] / scaled[:, 2:]).astype(int)


@pytest.mark.parametrize("hole", [np.nan, 0.0])
def test_each_point_projects_onto_its_own_pixel(bench, hole):
    cloud = bench.world.capture()
    valid = np.isfinite(cloud.points).all(axis=2)
    photo = photo_of(bench, replace(cloud, points=np.nan_to_num(cloud.points, nan=hole)))
    points = to_base(cloud, bench.world.cell).points[valid]
    np.testing.assert_array_equal(pixels(photo, points), np.argwhere(valid))


def test_an_unorganised_cloud_gives_a_photo_too_unless_it_has_no_colour(bench):
    cloud = bench.world.capture()
    points = to_base(cloud, bench.world.cell).points.reshape(-1, 3)
    colors = np.where(points[:, :2] > (0.7, 0.1), 255, 0).astype(np.uint8)[:, [0, 1, 1]]
    loose = replace(cloud, points=cloud.points.reshape(-1, 3), colors=colors)
    photo = photo_of(bench, loose)
    places = np.array([[0.72, 0.08, -0.145], [0.68, 0.12, -0.145]])
    assert photo.colors[*pixels(photo, places).T].tolist() == [[255, 0, 0], [0, 255, 255]]
    assert photo_of(bench, replace(loose, colors=None)) is None
