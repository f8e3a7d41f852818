"""A lab's URDF gives the body that it describes."""

import numpy as np
import pytest
import trimesh

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.kinematics import hands_in, link_frames
from foldback_core.robot.settings import RobotSettings
from foldback_core.robot.urdf.tree import Tree
from foldback_core.space.self_filter import robot_distances
from foldback_core.types import RobotState
from foldback_ros.rviz.description import describe

UR5E = RobotSettings.model_validate("ur5e-pair").urdf.read_text()
MESH = '<mesh filename="package://lab/meshes/bracket.stl" scale="0.001 0.001 0.001"/>'


def attached(geometry, xyz="0.2 0 0", joint='type="fixed">', name="extra"):
    """A link on the flange, off the way to the fingertips."""
    shape = f"<collision><geometry>{geometry}</geometry></collision>"
    return (
        f'<link name="{name}">{shape}</link><joint name="{name}" {joint}<parent link="tool0"/>'
        f'<child link="{name}"/><origin xyz="{xyz}"/></joint>'
    )


def cell_with(folder, links, urdf=UR5E, **settings):
    for name in ("urdf", "meshes"):
        (folder / "lab" / name).mkdir(parents=True)
    bars = [((0, 0, 0), (100, 10, 10)), ((0, 0, 0), (10, 100, 10))]
    bracket = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bars])
    bracket.export(folder / "lab/meshes/bracket.stl")
    (file := folder / "lab/urdf/arm.urdf").write_text(urdf.replace("</robot>", links + "</robot>"))
    return Cell.parse({"robot": {"name": "ur5e-pair", "urdf": file, **settings}})


def distances(cell, places, closed=0.0):
    """From places in the left flange's frame."""
    home = cell.model.home
    flange = link_frames(0, home[0], None, cell.model)[5]
    state = RobotState(0, home, hands_in(cell, home, np.full(2, closed)))
    return robot_distances(np.array(places) @ flange[:3, :3].T + flange[:3, 3], state, cell, 0.1)


@pytest.mark.parametrize(
    "geometry",
    [
        '<box size="0.06 0.02 0.1"/>',
        '<sphere radius="0.03"/>',
        '<cylinder radius="0.03" length="1"/>',
    ],
)
def test_each_primitive_takes_up_its_space(tmp_path, geometry):
    cell = cell_with(tmp_path, attached(geometry))
    assert distances(cell, [(0.2, 0, 0), (0.25, 0, 0)]) == pytest.approx([0, 0.02], abs=0.002)


def test_a_mesh_is_found_in_its_package_and_scaled_and_keeps_its_hollow(tmp_path):
    cell = cell_with(tmp_path, attached(MESH))
    found = distances(cell, [(0.295, 0.005, 0.005), (0.32, 0.005, 0.005), (0.25, 0.05, 0.005)])
    assert found[:2] == pytest.approx([0, 0.02], abs=0.002)
    assert found[2] > 0.025


def test_the_urdfs_own_fingers_follow_the_grippers_joint(tmp_path):
    pad, slides = '<box size="0.03 0.004 0.03"/>', 'type="prismatic"><axis xyz="0 1 0"/>'
    mimic = slides + '<mimic joint="finger_joint" multiplier="-1"/>'
    fingers = attached(pad, "0 0.002 0.165", slides, "finger_joint")
    cell = cell_with(tmp_path, fingers + attached(pad, "0 -0.002 0.165", mimic))
    places = [(0.014, y, 0.17) for y in (-0.023, 0, 0.023)]
    assert distances(cell, places) == pytest.approx([0, 0.021, 0], abs=0.001)
    assert distances(cell, places, closed=1) == pytest.approx([0.019, 0, 0.019], abs=0.001)


def test_a_urdf_without_shapes_has_cylinders_of_the_cell_files_radii(tmp_path):
    bare = "\n".join(line for line in UR5E.splitlines() if "<visual>" not in line)
    cell = cell_with(tmp_path, "", bare, link_radius=0.03, gripper={"palm_radius": 0.05})
    found = distances(cell, [(0.07, 0, 0.05), (0, 0, -0.05), (0, 0.026, 0.17)])
    assert found == pytest.approx([0.02, 0, 0], abs=0.002)


def test_a_missing_mesh_is_named_and_a_mesh_in_millimetres_is_refused(tmp_path, caplog):
    cell_with(tmp_path / "a", attached(MESH.replace("bracket", "absent")))
    (line,) = caplog.messages
    assert "arm.urdf" in line and "package://lab/meshes/absent.stl is missing" in line
    with pytest.raises(FoldBackError, match=r"bracket\.stl is 100 m across"):
        cell_with(tmp_path / "b", attached(MESH.replace("0.001", "1")))


def test_rviz_is_given_the_shapes_that_the_checks_use(tmp_path):
    robot = cell_with(tmp_path, attached(MESH)).model
    (tmp_path / "rviz.urdf").write_text(describe(robot))
    tree = Tree((tmp_path / "rviz.urdf").read_bytes(), tmp_path / "rviz.urdf")
    hand = [part for part in robot.parts[1] if part.frame == 6]
    for shown, part in zip(tree.shapes("foldback_right_6", True), hand, strict=True):
        assert shown.vertices == pytest.approx(part.shape.placed(part.opened).vertices)
