import shutil

import numpy as np
import pytest
import trimesh

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.baxter import BAXTER, URDF
from foldback_core.robot.kinematics import link_frames
from foldback_sim.cell.scenery.arm_shapes import draw_arm_shapes
from support.vendor import vendor_file

NO_ERRORS = np.zeros((2, 3))


def near_the_left_tip(shapes, opening):
    """Vertices in the fingertips' frame."""
    robot = shapes.robot
    vertices = shapes.triangles(robot.home, np.full(2, opening), NO_ERRORS)[0]
    tip = link_frames(0, robot.home[0], None, robot)[-1]
    local = (vertices - tip[:3, 3]) @ tip[:3, :3]
    return local[(np.linalg.norm(local, axis=1) < 0.06) & (local[:, 2] > -0.01)]


def drawn(robot, seed, meshes=None):
    return draw_arm_shapes(robot, np.random.default_rng(seed), meshes)


@pytest.mark.parametrize("name", ["baxter", "ur5e-pair"])
def test_seeds_draw_different_hands_whose_fingers_end_at_the_fingertips(name):
    robot, widths = cell_of_robot(name).model, set()
    for seed in range(6):
        closed, opened = (near_the_left_tip(drawn(robot, seed), opening) for opening in (0, 1))
        assert closed[:, 2].max() == pytest.approx(0, abs=0.001)
        assert np.ptp(opened[:, 1]) - np.ptp(closed[:, 1]) == pytest.approx(0.042, abs=0.001)
        widths.add(np.ptp(closed[:, 0]).round(4))
    assert len(widths) > 3


def test_each_arm_is_drawn_off_its_model_by_its_own_error():
    shapes, errors = drawn(BAXTER, 1), np.array([[0.003, 0, 0], [0, 0, -0.002]])
    before, faces, colors = shapes.triangles(BAXTER.home, np.ones(2), NO_ERRORS)
    after = shapes.triangles(BAXTER.home, np.ones(2), errors)[0]
    assert after - before == pytest.approx(errors[(before[:, 1] < 0).astype(int)], abs=1e-6)
    assert faces.max() == len(before) - 1 and colors.shape == faces.shape


@pytest.mark.parametrize("tip", ["paddle_tip.stl", "basic_soft_tip.stl"])
def test_the_vendors_fingers_both_move_and_meet_at_the_fingertips(tmp_path, tip):
    source = vendor_file("meshed/baxter.urdf")
    for mesh in source.parent.glob("*.stl"):
        shutil.copy(mesh, tmp_path)
    (tmp_path / "baxter.urdf").write_text(source.read_text().replace("paddle_tip.stl", tip))
    shapes = drawn(BAXTER, 0, tmp_path / "baxter.urdf")
    closed, opened = (near_the_left_tip(shapes, opening) for opening in (0, 1))
    assert abs(closed[:, 2].max()) < 0.004
    assert np.abs(closed[:, 1]).min() < 0.003
    assert np.abs(opened[:, 1]).min() > 0.017


def with_mesh(folder, attributes):
    visual = f"<visual><geometry><mesh {attributes}/></geometry></visual>"
    link = '<link name="left_hand">'
    text = URDF.read_text().replace('<link name="left_hand"/>', f"{link}</link>")
    (folder / "lab.urdf").write_text(text.replace(link, link + visual))
    return folder / "lab.urdf"


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ('filename="package://lab/absent.stl"', "absent.stl is missing"),
        ('filename="millimetres.stl"', "millimetres.stl is 80 m across"),
        ('filename="millimetres.stl" scale="1e-6 1e-6 1e-6"', "is 8e-05 m across"),
        ('filename="huge.stl"', "huge.stl has 100,000,000 bytes"),
        ('filename="text.stl"', "text.stl"),
    ],
)
def test_a_bad_mesh_is_named_in_one_line(tmp_path, attributes, cause):
    trimesh.creation.box((80, 40, 20)).export(tmp_path / "millimetres.stl")
    (tmp_path / "text.stl").write_text("version https://git-lfs.github.com/spec/v1\n")
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(10**8)
    with pytest.raises(FoldBackError) as caught:
        drawn(BAXTER, 0, with_mesh(tmp_path, attributes))
    assert caught.value.code == ErrorCode.BAD_INPUT
    assert cause in caught.value.message and "lab.urdf" in caught.value.message


def test_another_robots_urdf_is_refused(tmp_path):
    with pytest.raises(FoldBackError, match=r"ur5e\.urdf: it has no joint left_s0"):
        drawn(BAXTER, 0, URDF.with_name("ur5e.urdf"))
    (tmp_path / "long.urdf").write_text(URDF.read_text().replace("0.26242", "262.42"))
    with pytest.raises(FoldBackError, match=r"long\.urdf: its joint left_e1 is not where"):
        drawn(BAXTER, 0, tmp_path / "long.urdf")
