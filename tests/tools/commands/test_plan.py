import re

import numpy as np
import open3d as o3d
import pytest
import shapely
from shapely import affinity

from support.command import run
from support.lit_tables import BLACK, BLUE, TOWEL, box, table
from support.real_frame import write_real_frame


def top_down(path, outline, pitch):
    """A coloured cloud as a camera above would give it: sand cloth on an unevenly lit table."""
    rng = np.random.default_rng(0)
    x, y = np.mgrid[0.3:1.1:pitch, -0.5:0.5:pitch].reshape(2, -1)
    cloth = shapely.contains_xy(outline, x, y)
    z = -0.145 + 0.003 * cloth + rng.normal(0, 0.002, len(x))
    colors = np.where(cloth[:, None], (0.8, 0.7, 0.5), (0.45, 0.45, 0.5)) * (1 + 0.3 * y[:, None])
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.column_stack([x, y, z])))
    cloud.colors = o3d.utility.Vector3dVector(colors + rng.normal(0, 0.01, colors.shape))
    o3d.io.write_point_cloud(str(path), cloud)
    return path


def assert_picks_on_edge(keys, outline):
    assert [key["kind"] for key in keys[:5]] == ["pick"] * 2 + ["place"] * 2 + ["pick"]
    for key in keys[:2]:
        pick = shapely.Point(key["position"][:2])
        assert outline.contains(pick)
        assert outline.exterior.distance(pick) < 0.03
        assert key["position"][2] == pytest.approx(-0.152, abs=0.006)


@pytest.mark.parametrize("pitch", [0.003, 0.012])
def test_the_first_picks_are_on_the_edge_of_an_uneven_towel(capfd, tmp_path, pitch):
    towel = shapely.Polygon(
        [(0.56, -0.31), (0.89, -0.21), (0.83, 0.03), (0.76, 0.31), (0.43, 0.23)]
    )
    done = run(capfd, "plan", top_down(tmp_path / "towel.ply", towel, pitch), "--json")
    keys = done.json["key_actions"]
    assert_picks_on_edge(keys, towel)


@pytest.mark.parametrize("degrees", [25, 60, 115, -50])
def test_the_first_picks_are_on_the_edge_of_slim_pants_with_a_crooked_leg(capfd, tmp_path, degrees):
    along = -0.3, -0.31, -0.1, 0.29, 0.32, -0.09, 0.3, 0.27, -0.1
    across = -0.11, 0.11, 0.135, 0.21, 0.135, 0.0, -0.11, -0.185, -0.13
    turned = affinity.rotate(shapely.Polygon(np.column_stack([along, across])), degrees, (0, 0))
    pants = affinity.translate(turned, 0.68)
    cloud = top_down(tmp_path / "pants.ply", pants, 0.004)
    keys = run(capfd, "plan", cloud, "--garment", "pants", "--json").json["key_actions"]
    assert_picks_on_edge(keys, pants)


def test_a_bare_table_is_refused(capfd, tmp_path):
    done = run(capfd, "plan", top_down(tmp_path / "bare.pcd", shapely.Polygon(), 0.005), "--json")
    assert (done.status, done.json["error_code"], done.json["key_actions"]) == (1, "NO_GARMENT", [])


def test_the_real_frame_of_a_heap_with_an_arm_over_it_is_refused(capfd, tmp_path):
    done = run(capfd, "plan", write_real_frame(tmp_path / "real.pcd"), "--json")
    assert (done.status, done.json["error_code"]) == (1, "FOREIGN_OBJECT")


def test_a_phone_on_the_towel_is_refused_with_its_place(tmp_path, capfd):
    seen = table((TOWEL, BLUE, 0.004), (box(0.6, 0.1, 0.07, 0.15), BLACK, 0.008))
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(seen.points))
    cloud.colors = o3d.utility.Vector3dVector(seen.colors / 255)
    o3d.io.write_point_cloud(str(file := tmp_path / "phone.pcd"), cloud)
    refused = run(capfd, "plan", file, "--json")
    assert (refused.status, refused.json["error_code"]) == (1, "FOREIGN_OBJECT")
    assert re.search(r"\(0\.(59|6[01]), 0\.(09|1[01])\)", refused.json["message"])


def test_a_garment_that_is_not_named_is_recognised(capfd, tmp_path):
    cloud = top_down(tmp_path / "towel.ply", towel := shapely.box(0.5, -0.35, 0.85, 0.35), 0.005)
    done = run(capfd, "plan", cloud, "--garment", "auto", "--json")
    assert done.json["garment"] == "towel"
    assert_picks_on_edge(done.json["key_actions"], towel)
