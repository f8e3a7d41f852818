"""The links and joints of a URDF, as ROS's `urdfdom_py` reads them."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation
from urdf_parser_py import urdf
from urdf_parser_py.xml_reflection import ParseError

from foldback_core.errors import bad_input
from foldback_core.robot import shapes
from foldback_core.robot.shapes import Shape, transform
from foldback_core.robot.urdf.meshes import find_mesh, read_mesh
from foldback_core.types import Array

MAX_URDF_BYTES = 8 * 1024**2
TURNING = ("revolute", "continuous")

_CONTINUOUS_LIMIT = 4 * np.pi
"""rad. A motion starts within half a turn of home, so this leaves it room either way."""
_LARGEST = 5.0
"""No box, cylinder or sphere is wider, m."""
_READ = {
    "robot": "link joint material",
    "link": "name visual collision",
    "visual": "origin geometry material",
    "collision": "origin geometry",
    "geometry": "box cylinder sphere mesh",
    "box": "size",
    "cylinder": "radius length",
    "sphere": "radius",
    "mesh": "filename scale",
    "material": "name color",
    "color": "rgba",
    "joint": "name type origin parent child axis limit mimic",
    "origin": "xyz rpy",
    "parent": "link",
    "child": "link",
    "axis": "xyz",
    "limit": "lower upper velocity",
    "mimic": "joint multiplier offset",
}
"""Each element's attributes and children that matter here. The library would judge the rest."""
_ABSENT = {
    "robot": {"name": ""},
    "material": {"name": ""},
    "limit": dict.fromkeys(("lower", "upper", "velocity", "effort"), "nan"),
    "mimic": {"multiplier": "1", "offset": "0"},
}


def _prune(element: ElementTree.Element) -> None:
    read = _READ.get(element.tag, "").split()
    given = {name: value for name, value in element.items() if name in read}
    element.attrib = _ABSENT.get(element.tag, {}) | given
    element[:] = [child for child in element if child.tag in read]
    for child in element:
        _prune(child)


def _parse(data: bytes) -> Any:
    try:
        root = ElementTree.fromstring(data)
        if any("xacro" in element.tag for element in root.iter()):
            raise bad_input("it has xacro macros; expand it with `xacro FILE -o robot.urdf`")
        _prune(root)
        root[:] = [child for child in root if child.tag != "material" or len(child)]
        return urdf.Robot.from_xml_string(ElementTree.tostring(root))
    except (ElementTree.ParseError, ParseError, ValueError, LookupError) as error:
        raise bad_input(str(error)) from None


def _origin(element: Any) -> Array:
    if element.origin is None:
        return np.eye(4)
    if not np.isfinite(pose := [element.origin.xyz, element.origin.rpy]).all():
        raise bad_input(f"the origin {pose} is not finite")
    return transform(*pose)


class Tree:
    """Its errors are `BAD_INPUT`, and leave it to the caller to name the file."""

    def __init__(self, data: bytes, path: Path) -> None:
        robot = _parse(data)
        self.path = path
        self.links: dict[str, Any] = robot.link_map
        self.joints: dict[str, Any] = robot.joint_map
        self.missing: list[str] = []
        """The meshes that were asked for and not found."""
        self._colors = {material.name: material.color for material in robot.materials}
        self._meshes: dict[tuple[Any, ...], Shape | None] = {}

    def joints_to(self, link: str) -> list[Any]:
        """From the root out."""
        above = {joint.child: joint for joint in self.joints.values()}
        path: list[Any] = []
        while (joint := above.get(path[-1].parent if path else link)) is not None:
            if joint.parent not in self.links:
                raise bad_input(f"the parent of the joint {joint.name} is not one of its links")
            if len(path) > len(self.joints):
                raise bad_input(f"the joints that lead to {link} form a loop")
            path.append(joint)
        return path[::-1]

    def joints_from(self, link: str) -> list[Any]:
        return [j for j in self.joints.values() if j.parent == link and j.child in self.links]

    def axis(self, joint: Any) -> Array:
        axis = np.array((1, 0, 0) if joint.axis is None else joint.axis, float)
        if not 0 < (length := np.linalg.norm(axis)) < np.inf:
            raise bad_input(f"the joint {joint.name} has no axis")
        return axis / length

    def step(self, joint: Any, positions: dict[str, float]) -> Array:
        """(4, 4) a joint's child in its parent. Joints that `positions` lacks are at 0."""
        position, motion = positions.get(joint.name, 0.0), np.eye(4)
        if joint.mimic and joint.name not in positions:
            leader = positions.get(joint.mimic.joint, 0.0)
            position = leader * joint.mimic.multiplier + joint.mimic.offset
        if position and joint.type in TURNING:
            motion[:3, :3] = Rotation.from_rotvec(position * self.axis(joint)).as_matrix()
        elif position and joint.type == "prismatic":
            motion[:3, 3] = position * self.axis(joint)
        return _origin(joint) @ motion

    def limits(self, name: str, max_speed: float | None) -> list[float]:
        """A joint's lower and upper angle, and its speed, which `max_speed` limits or supplies."""
        joint = self.joints[name]
        given = {key: getattr(joint.limit, key, np.nan) for key in ("lower", "upper", "velocity")}
        if joint.type == "continuous":
            given |= {"lower": -_CONTINUOUS_LIMIT, "upper": _CONTINUOUS_LIMIT}
        if max_speed and not 0 < given["velocity"] < max_speed:
            given["velocity"] = max_speed
        hint = "" if given["velocity"] > 0 else "; robot.max_speed can give it a speed"
        if absent := [key for key, value in given.items() if np.isnan(value)]:
            raise bad_input(f"the joint {name} has no {' or '.join(absent)} limit{hint}")
        lower, upper, speed = limits = list(given.values())
        if not (lower < upper and speed > 0 and np.isfinite(limits).all()):
            raise bad_input(
                f"the joint {name} cannot move: its limits are {lower:g} to {upper:g} rad, "
                f"and {speed:g} rad/s{hint}"
            )
        return limits

    def shapes(self, name: str, visual: bool) -> list[Shape]:
        """A link's visual shapes or its collision shapes, and the others if it has none."""
        link = self.links[name]
        kinds = (link.visuals, link.collisions) if visual else (link.collisions, link.visuals)
        for kind in kinds:
            solids = [(each, self._solid(each.geometry, name)) for each in kind]
            if found := [(each, solid) for each, solid in solids if solid]:
                return [replace(s.placed(_origin(e)), color=self._color(e)) for e, s in found]
        return []

    def _color(self, element: Any) -> tuple[float, ...]:
        material = getattr(element, "material", None)
        color = material and (material.color or self._colors.get(material.name))
        return tuple(np.clip(color.rgba[:3], 0, 1).tolist()) if color else shapes.GREY

    def _solid(self, geometry: Any, link: str) -> Shape | None:
        """None for a missing mesh, and for a placeholder of no size."""
        if isinstance(geometry, urdf.Mesh):
            scale = geometry.scale or (1, 1, 1)
            if (key := (geometry.filename, *scale)) not in self._meshes:
                if (path := find_mesh(geometry.filename, self.path)) is None:
                    self.missing.append(geometry.filename)
                self._meshes[key] = read_mesh(path, np.array(scale)) if path else None
            return self._meshes[key]
        kind = geometry.XML_REFL.tag
        sizes = [getattr(geometry, name) for name in _READ[kind].split()]
        if not 0 <= np.min(sizes) <= np.max(sizes) < _LARGEST:
            raise bad_input(f"the link {link} has a {kind} whose size is not in metres")
        return getattr(shapes, kind)(*sizes) if np.min(sizes) > 0 else None
