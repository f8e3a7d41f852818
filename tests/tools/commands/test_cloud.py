import numpy as np
import open3d as o3d
import pytest

from foldback_core.cell import CameraPose, Cell
from foldback_core.formats.cell_file import save_cell
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from support.command import run
from support.real_frame import write_real_frame


def write(path, world):
    seen = world.grab(0.0)
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(seen.points.reshape(-1, 3)))
    cloud.colors = o3d.utility.Vector3dVector(seen.colors.reshape(-1, 3) / 255)
    o3d.io.write_point_cloud(str(path), cloud)
    return path


def test_the_real_frame_has_its_table_and_garment(tmp_path, capfd):
    found = run(capfd, "cloud", write_real_frame(tmp_path / "real.pcd"), "--json").json
    assert found["points"] == 4096
    assert found["table_z"] == pytest.approx(-0.143, abs=0.005)
    assert found["garment_centroid"][:2] == pytest.approx([0.78, 0.0], abs=0.05)


def test_a_cameras_own_cloud_is_placed_by_the_cell_file(tmp_path, capfd):
    pose = CameraPose(position=(1.45, -0.04, 0.48))
    world = World(Scene(seed=3), camera_pose=pose)
    save_cell(Cell(camera=pose), cell := tmp_path / "cell.yaml")
    file = write(tmp_path / "towel.ply", world)
    found = run(capfd, "cloud", file, "--frame", "optical", "--cell", cell, "--json").json
    assert found["table_z"] == pytest.approx(-0.145, abs=0.002)
    centre = np.mean(world.cloth.vertices, axis=0)
    assert found["garment_centroid"] == pytest.approx(centre, abs=0.02)


def test_a_bare_table_has_no_garment_and_a_wrong_frame_is_bad_input(tmp_path, capfd):
    file = write(tmp_path / "bare.pcd", World(Scene(), bare=True))
    assert run(capfd, "cloud", file, "--frame=optical", "--json").json["garment_centroid"] is None
    for flag, cause in (("--frame=base", "check the units, frame"), ("--frame=map", "'map'")):
        refused = run(capfd, "cloud", file, flag)
        assert (refused.status, refused.out) == (2, "")
        assert cause in refused.err


def test_a_file_with_no_colour_says_so(tmp_path, capfd):
    file = write(tmp_path / "towel.ply", World(Scene(), bare=True))
    assert run(capfd, "cloud", file, "--frame=optical").err == ""
    file.write_bytes(file.read_bytes().replace(b"uchar red", b"uchar hue"))
    assert "read no colour from" in run(capfd, "cloud", file, "--frame=optical").err
