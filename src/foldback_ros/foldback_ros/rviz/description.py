"""A URDF of the cell's robot as FoldBack knows it, for rviz: both arms, in `base`, as cylinders."""

import json
import sys
import warnings
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.baxter import URDF
from foldback_core.robot.clearance import open_axes
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARM_NAMES, Array

_GREY = "0.7 0.7 0.72 1"


def _place(element: Element, position: Array, turn: Rotation) -> None:
    with warnings.catch_warnings(action="ignore"):  # In gimbal lock the angles are still right.
        angles = turn.as_euler("xyz")
    xyz, rpy = (" ".join(map(repr, values.tolist())) for values in (position, angles))
    SubElement(element, "origin", xyz=xyz, rpy=rpy)


def _draw(link: Element, ends: Array, radius: float) -> None:
    visual, along = SubElement(link, "visual"), ends[1] - ends[0]
    _place(visual, ends.mean(axis=0), Rotation.align_vectors([along], [[0, 0, 1]])[0])
    size = {"length": f"{np.linalg.norm(along):g}", "radius": f"{radius:g}"}
    SubElement(SubElement(visual, "geometry"), "cylinder", size)
    SubElement(SubElement(visual, "material", name="grey"), "color", rgba=_GREY)


def describe(robot: RobotModel) -> str:
    """Its links' names are our own, so that they meet none of the robot's driver in TF."""
    root, (frames, ends) = (
        Element("robot", name=robot.name),
        open_axes(robot, robot.fingertip_offset),
    )
    SubElement(root, "link", name="base")
    for arm, side in enumerate(ARM_NAMES):
        parent = "base"
        for frame, name in enumerate((*robot.joint_names[arm], f"foldback_{side}_hand")):
            link = SubElement(root, "link", name=f"foldback_{side}_{frame}")
            for index in np.flatnonzero(frames == frame):
                _draw(link, ends[arm, index, :3].T, robot.radii[index])
            turns, origin = frame < robot.joint_count, robot.chains[arm, frame]
            joint = SubElement(root, "joint", name=name, type="continuous" if turns else "fixed")
            SubElement(joint, "parent", link=parent)
            SubElement(joint, "child", link=(parent := link.attrib["name"]))
            _place(joint, origin[:3, 3], Rotation.from_matrix(origin[:3, :3]))
            if turns:
                SubElement(joint, "axis", xyz="0 0 1")
    return tostring(root, "unicode")


def main() -> None:
    """For a launch file, whose Python has no NumPy: a robot's URDF and its joint states' topic."""
    try:
        cell = cell_of_robot(sys.argv[1])
    except FoldBackError as error:
        sys.exit(error.message)
    if robot := cell.controlled:
        print(json.dumps([describe(cell.model), robot.left.joint_states_topic]))
    else:
        print(json.dumps([URDF.read_text(), "/robot/joint_states"]))
