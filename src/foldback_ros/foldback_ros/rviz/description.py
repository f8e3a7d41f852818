"""A URDF of the cell's robot as FoldBack knows it, for rviz: both arms, in `base`."""

import json
import sys
import warnings
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.baxter import URDF
from foldback_core.robot.model import RobotModel
from foldback_core.robot.shapes import BASE, Part
from foldback_core.types import ARM_NAMES, ARMS, Array


def _text(value: Any) -> str:
    return " ".join(map(str, np.ravel(value).tolist()))


def _place(element: Element, pose: Array) -> None:
    with warnings.catch_warnings(action="ignore"):  # In gimbal lock the angles are still right.
        angles = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz")
    SubElement(element, "origin", xyz=_text(pose[:3, 3]), rpy=_text(angles))


def _draw(link: Element, parts: list[Part], frame: int) -> None:
    """The fingers are open."""
    for part in (each for each in parts if each.frame == frame):
        visual, (tag, attributes) = SubElement(link, "visual"), part.shape.geometry
        _place(visual, part.opened @ part.shape.origin)
        SubElement(
            SubElement(visual, "geometry"), tag, {k: _text(v) for k, v in attributes.items()}
        )
        rgba = _text([*part.shape.color, 1])
        SubElement(SubElement(visual, "material", name=rgba), "color", rgba=rgba)


def describe(robot: RobotModel, heard: Sequence[int] = ARMS) -> str:
    """Its links' names are our own, so that they meet none of the robot's driver in TF.

    So are the joints' of an arm that is not `heard`: on another topic, it may repeat the names.
    """
    root = Element("robot", name=robot.name)
    base = SubElement(root, "link", name="base")
    for arm, side in enumerate(ARM_NAMES):
        parent = "base"
        _draw(base, robot.parts[arm], BASE)
        prefix = "" if arm in heard else f"foldback_{side}_"
        names = [prefix + name for name in robot.joint_names[arm]]
        for frame, name in enumerate((*names, f"foldback_{side}_hand")):
            link = SubElement(root, "link", name=f"foldback_{side}_{frame}")
            _draw(link, robot.parts[arm], frame)
            turns = frame < robot.joint_count
            joint = SubElement(root, "joint", name=name, type="continuous" if turns else "fixed")
            SubElement(joint, "parent", link=parent)
            SubElement(joint, "child", link=(parent := link.attrib["name"]))
            _place(joint, robot.chains[arm, frame])
            if turns:
                SubElement(joint, "axis", xyz="0 0 1")
    return tostring(root, "unicode")


def descriptions(cell: Cell) -> dict[str, str]:
    """For each topic of joint states, a URDF of both arms in which that topic moves its own."""
    if not (robot := cell.controlled):
        return {"/robot/joint_states": URDF.read_text()}
    topics = [arm.joint_states_topic for arm in robot.arms]
    return {
        topic: describe(cell.model, [arm for arm in ARMS if topics[arm] == topic])
        for topic in topics
    }


def main() -> None:
    """For a launch file, whose Python has no NumPy: the `descriptions` of a robot."""
    try:
        print(json.dumps(descriptions(cell_of_robot(sys.argv[1]))))
    except FoldBackError as error:
        sys.exit(error.message)
