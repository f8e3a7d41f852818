import numpy as np
import open3d as o3d
import pytest
import shapely

from foldback_core.cell import CameraPose, Cell
from foldback_core.formats.cell_file import save_cell
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import turned
from foldback_garments.outline_file import read_outline
from foldback_sim.cell.optics.camera import CAMERA_POSES
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.outline_clouds import outline_cloud
from support.command import run
from support.real_frame import write_real_frame

SHIRT = draw_outline("tshirt", np.random.default_rng(0), (0.62, 0.55))


def write(path, world):
    return write_cloud(path, world.grab(0.0))


def write_flat(path, edge):
    return write_cloud(path, outline_cloud(edge, CAMERA_POSES["wide"], np.random.default_rng(0)))


def laid(flat, centre=(0.7, 0.0)):
    return turned(flat, 2.0) + centre


def write_cloud(path, seen):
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
    file = write(tmp_path / "bare.pcd", World(Scene(camera="usual"), bare=True))
    found = run(capfd, "cloud", file, "--frame=optical", "--json").json
    assert [found[key] for key in ("garment_centroid", "category", "landmarks", "state")] == [
        None
    ] * 4
    unsaved = run(capfd, "cloud", file, "--frame=optical", "--save-outline", tmp_path / "none.json")
    assert unsaved.status == 1 and "no garment" in unsaved.err
    for flag, cause in (("--frame=base", "check the units, frame"), ("--frame=map", "'map'")):
        refused = run(capfd, "cloud", file, flag)
        assert (refused.status, refused.out) == (2, "")
        assert cause in refused.err


def test_a_file_with_no_colour_says_so(tmp_path, capfd):
    file = write(tmp_path / "towel.ply", World(Scene(camera="usual"), bare=True))
    assert run(capfd, "cloud", file, "--frame=optical").err == ""
    file.write_bytes(file.read_bytes().replace(b"uchar red", b"uchar hue"))
    assert "read no colour from" in run(capfd, "cloud", file, "--frame=optical").err


def test_a_garment_is_recognised_and_its_saved_outline_reads_back(tmp_path, capfd):
    file, saved = write_flat(tmp_path / "shirt.pcd", laid(SHIRT.points)), tmp_path / "shirt.json"
    found = run(capfd, "cloud", file, "--save-outline", saved, "--json").json
    assert (found["category"], found["state"]) == ("tshirt", "flat")
    for name, flat in SHIRT.landmarks.items():
        # Shoulders and necks leave little mark on an outline.
        near = 0.05 if name.startswith(("shoulder", "neck")) else 0.02
        assert found["landmarks"][name] == pytest.approx([*laid(flat), -0.142], abs=near)
    scanned, true = (shapely.Polygon(each.points) for each in (read_outline(saved), SHIRT))
    assert scanned.hausdorff_distance(true) < 0.02


@pytest.mark.parametrize(
    ("centre", "flags", "cause"),
    [
        ((0.7, 0.0), ["--garment=pants"], "not that of the category pants"),
        ((1.05, 0.0), [], "hidden or out of view near (1."),
    ],
)
def test_an_outline_that_would_be_wrong_is_not_saved(tmp_path, capfd, centre, flags, cause):
    file = write_flat(tmp_path / "shirt.pcd", laid(SHIRT.points, centre))
    refused = run(capfd, "cloud", file, "--save-outline", tmp_path / "shirt.json", *flags)
    assert refused.status == 1 and cause in refused.err
    assert not (tmp_path / "shirt.json").exists()
