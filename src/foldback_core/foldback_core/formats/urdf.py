"""A robot's model from its URDF and its section of the cell file."""

import io
import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited
from foldback_core.formats.urdf_parts import joint_origins, parts_of, stand_ins
from foldback_core.formats.urdf_tree import MAX_URDF_BYTES, Tree
from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.model import RobotModel
from foldback_core.robot.settings import DEFAULT_ROBOT, ArmSettings, RobotSettings
from foldback_core.robot.shapes import Part
from foldback_core.types import ARM_NAMES, Array

_SHORTEST = 0.005
"""No cylinder is made up to span less, m."""
_SAME_ORIGIN = 0.01
"""Two URDFs of one robot agree on each joint's origin to this, in m and rad."""
_CONTINUOUS_LIMIT = 2 * np.pi


class _Cylinder(NamedTuple):
    frame: int
    ends: Array
    radius: float


@dataclass(frozen=True, eq=False)
class _Arm:
    chain: Array
    limits: Array
    """(3, J) lower, upper and speed."""
    cylinders: list[_Cylinder]


@lru_cache(maxsize=8)
def model_of(settings: RobotSettings | None) -> RobotModel:
    """Baxter's for None. Raises `BAD_INPUT`, by name, for whatever does not fit."""
    if settings is None:
        return BAXTER
    home = np.array([arm.home for arm in settings.arms])
    robot = replace(BAXTER, home=home) if settings.name == DEFAULT_ROBOT else read_model(settings)
    if len(beyond := np.argwhere((home < robot.lower) | (home > robot.upper))):
        at = arm, joint = tuple(beyond[0])
        raise bad_input(
            f"{ARM_NAMES[arm]}.home puts {settings.arms[arm].joints[joint]} at {home[at]:g} rad, "
            f"outside its limits of {robot.lower[at]:g} to {robot.upper[at]:g}"
        )
    return robot


def read_model(settings: RobotSettings) -> RobotModel:
    data = read_limited(settings.urdf, MAX_URDF_BYTES, "URDF")
    try:
        tree = _Tree(data)
        left, right = (
            _read_arm(tree, settings, *arm) for arm in zip(ARM_NAMES, settings.arms, strict=True)
        )
    except (FoldBackError, ElementTree.ParseError, ValueError, LookupError) as error:
        raise bad_input(f"the URDF {settings.urdf}: {error}") from None
    frames = [cylinder.frame for cylinder in left.cylinders]
    if frames != [cylinder.frame for cylinder in right.cylinders]:
        raise bad_input(f"the URDF {settings.urdf}: its arms differ in their links' cylinders")
    gripper, home = settings.gripper, np.array([arm.home for arm in settings.arms])
    radii = np.max([[each.radius for each in arm.cylinders] for arm in (left, right)], axis=0)
    lower, upper, max_speed = np.stack([left.limits, right.limits], axis=1)
    return RobotModel(
        name=settings.name,
        settings=settings,
        joint_names=tuple(arm.driver_joints for arm in settings.arms),
        chains=np.stack([left.chain, right.chain]),
        lower=lower,
        upper=upper,
        max_speed=max_speed,
        home=home,
        posture=home,
        cylinder_frames=np.array(frames),
        cylinder_ends=np.array([[each.ends for each in arm.cylinders] for arm in (left, right)]),
        radii=np.append(radii, [gripper.finger_radius] * 2),
        first_of_hand=int(np.searchsorted(frames, home.shape[1] - 1)),
        finger_start=0.0,
        fingertip_offset=gripper.finger_length,
        finger_travel=gripper.width / 2,
        give=settings.give,
        angle_tolerance=settings.angle_tolerance,
    )


def read_appearance(robot: RobotModel, urdf: Path) -> list[list[Part]]:
    """Each arm's visual parts by a URDF, which must have `robot`'s joints in their places."""
    data, settings, arms = read_limited(urdf, MAX_URDF_BYTES, "URDF"), robot.settings, []
    try:
        tree = Tree(data, urdf)
        for arm, chain in zip(settings.arms, robot.chains, strict=True):
            _require_same_joints(tree, robot, arm, chain)
        for arm, chain in zip(settings.arms, robot.chains, strict=True):
            parts = parts_of(tree, settings, arm, chain[-1], visual=True)
            arms.append([*parts, *stand_ins(parts, chain, settings)])
    except FoldBackError as error:
        raise bad_input(f"the URDF {urdf}: {error}") from None
    return arms


def _require_same_joints(tree: Tree, robot: RobotModel, arm: ArmSettings, chain: Array) -> None:
    if absent := [name for name in arm.joints if name not in tree.joints]:
        raise bad_input(f"it has no joint {absent[0]}, so it does not describe {robot.name}")
    origins = joint_origins(tree, robot.settings, arm, tree.joints[arm.joints[-1]].child)
    for name, ours, theirs in zip_longest(arm.joints, chain[:-1], origins[:-1], fillvalue=np.inf):
        if np.abs(ours - theirs).max() > _SAME_ORIGIN:
            raise bad_input(f"its joint {name} is not where {robot.name} has it, in metres")


class _Tree:
    """ikpy gives a chain's transforms, but not the way to a link, nor speeds or shapes."""

    def __init__(self, data: bytes) -> None:
        self._data, root = data, ElementTree.fromstring(data)
        if any("xacro" in element.tag for element in root.iter()):
            raise bad_input("it has xacro macros; expand it with `xacro FILE -o robot.urdf`")
        self.links = {link.get("name", ""): link for link in root.findall("link")}
        self.joints = {joint.get("name", ""): joint for joint in root.findall("joint")}

    def end(self, joint: str, which: str) -> str:
        found = self.joints[joint].find(which)
        if (link := "" if found is None else found.get("link", "")) not in self.links:
            raise bad_input(f"the {which} of the joint {joint} is not one of its links")
        return link

    def chain_to(self, link: str) -> list[Any]:
        """ikpy's links, from the root to `link`. Each is named for the joint that moves it."""
        from ikpy.urdf.URDF import get_urdf_parameters  # It loads SymPy, which Baxter can spare.

        above, path = {self.end(joint, "child"): joint for joint in self.joints}, [link]
        while path[0] in above:
            if len(path) > 2 * len(self.joints):
                raise bad_input(f"the joints that lead to {link} form a loop")
            path[:0] = self.end(above[path[0]], "parent"), above[path[0]]
        with warnings.catch_warnings(
            action="ignore"
        ):  # Of a fixed joint's axis, which is harmless.
            return get_urdf_parameters(io.BytesIO(self._data), path, symbolic=False)[
                : len(path) // 2
            ]

    def limits(self, joint: str) -> list[float]:
        given = {k: v for tag in self.joints[joint].findall("limit") for k, v in tag.items()}
        if self.joints[joint].get("type") == "continuous":
            given |= {"lower": str(-_CONTINUOUS_LIMIT), "upper": str(_CONTINUOUS_LIMIT)}
        if absent := [name for name in ("lower", "upper", "velocity") if name not in given]:
            raise bad_input(f"the joint {joint} has no {' or '.join(absent)} limit")
        lower, upper, speed = limits = [
            float(given[name]) for name in ("lower", "upper", "velocity")
        ]
        if not (lower < upper and speed > 0 and np.isfinite(limits).all()):
            raise bad_input(
                f"the joint {joint} cannot move: its limits are {lower:g} to {upper:g} rad, "
                f"and {speed:g} rad/s"
            )
        return limits

    def cylinders(self, link: str, frame: int, link_in_frame: Array) -> list[_Cylinder]:
        """Those of a link's collision shapes, or else of its visual ones."""
        found: list[_Cylinder] = []
        for kind in ("collision", "visual"):
            for shape in (
                [] if found else self.links[link].findall(f"{kind}/geometry/cylinder/../..")
            ):
                size = shape.findall("geometry/cylinder")[0].attrib
                origin = {k: v for tag in shape.findall("origin") for k, v in tag.items()}
                pose = " ".join(origin.get(key, "0 0 0") for key in ("xyz", "rpy")).split()
                placed = link_in_frame @ _transform(np.array(pose, float))
                length, radius = (float(size.get(key, "nan")) for key in ("length", "radius"))
                if not (0 < length < 5 and 0 < radius < 1):
                    raise bad_input(f"the link {link} has a cylinder without a size in metres")
                ends = placed[:3, 3] + np.outer([-0.5, 0.5], length * placed[:3, 2])
                found.append(_Cylinder(frame, ends, radius))
        return found


def _transform(pose: Any) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", pose[3:]).as_matrix(), pose[:3]
    return matrix


def _z_along(link: Any) -> Array:
    if not np.linalg.norm(link.rotation) > 0:
        raise bad_input(f"the joint {link.name} has no axis")
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.align_vectors([link.rotation], [[0, 0, 1]])[0].as_matrix()
    return matrix


def _checked_chain(tree: _Tree, arm: ArmSettings, side: str, held: dict[str, float]) -> list[Any]:
    if arm.fingertip not in tree.links:
        raise bad_input(f"it has no link {arm.fingertip}, which {side}.fingertip names")
    for name in (*arm.joints, *held):
        if name not in tree.joints:
            where = "held" if name in held else f"{side}.joints"
            raise bad_input(f"it has no joint {name}, which {where} names")
        if name not in held and (kind := tree.joints[name].get("type")) not in _TURNING:
            raise bad_input(f"the joint {name} is {kind}, and an arm's joints must turn")
    links = tree.chain_to(arm.fingertip)
    moving = [link.name for link in links if link.joint_type != "fixed" and link.name not in held]
    if moving != list(arm.joints):
        raise bad_input(
            f"the joints that move {arm.fingertip} are {', '.join(moving) or 'none'}, in that "
            f"order; {side}.joints must list them, or held give the positions of some"
        )
    return links


_TURNING = ("revolute", "continuous")


def _read_arm(tree: _Tree, settings: RobotSettings, side: str, arm: ArmSettings) -> _Arm:
    """`ahead` is the link that has been reached, in the frame of the last joint that turns."""
    held, gripper = dict(settings.held), settings.gripper
    chain: list[Array] = []
    cylinders: list[_Cylinder] = []
    ahead = _transform(arm.mount)
    for link in _checked_chain(tree, arm, side, held):
        step = np.array(link.get_link_frame_matrix(held.get(link.name, 0.0)), float)
        ahead = ahead @ step
        if link.name in arm.joints:
            chain.append(ahead @ (turn := _z_along(link)))
            ahead = turn.T
            if len(chain) == 1:
                cylinders += _column(np.linalg.inv(step @ turn)[:3, 3], settings.link_radius)
        if chain:
            cylinders += tree.cylinders(tree.end(link.name, "child"), len(chain) - 1, ahead)
    back = _transform([0, 0, -gripper.finger_length, 0, 0, 0])
    chain.append(ahead @ _transform(arm.fingertip_pose) @ back)
    if not np.isfinite(chain).all():
        raise bad_input(f"an origin on the way to {arm.fingertip} is not finite")
    for frame, following in enumerate(chain[1:]):
        radius = gripper.palm_radius if frame == len(arm.joints) - 1 else settings.link_radius
        cylinders += _bridge(frame, following[:3, 3], radius, cylinders)
    limits = np.array([tree.limits(name) for name in arm.joints]).T
    return _Arm(np.array(chain), limits, sorted(cylinders, key=lambda each: each.frame))


def _column(foot: Array, radius: float) -> list[_Cylinder]:
    """The link that carries the first joint, if it stands along that joint's axis."""
    upright = np.hypot(*foot[:2]) < _SHORTEST < abs(foot[2])
    return [_Cylinder(0, np.array([foot, np.zeros(3)]), radius)] if upright else []


def _bridge(frame: int, to: Array, radius: float, known: list[_Cylinder]) -> list[_Cylinder]:
    """From a joint to the next, unless the URDF's own cylinders there are about as long."""
    spanned = sum(np.linalg.norm(np.diff(c.ends, axis=0)) for c in known if c.frame == frame)
    if spanned >= np.linalg.norm(to) / 2 or np.linalg.norm(to) < _SHORTEST:
        return []
    return [_Cylinder(frame, np.array([np.zeros(3), to]), radius)]
