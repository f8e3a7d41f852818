"""A robot's model from its URDF and its section of the cell file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import numpy as np

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited
from foldback_core.robot.model import RobotModel
from foldback_core.robot.settings import ArmSettings, RobotSettings
from foldback_core.robot.shapes import Part, transform
from foldback_core.robot.urdf.parts import joint_origins, parts_of
from foldback_core.robot.urdf.tree import MAX_URDF_BYTES, TURNING, Tree
from foldback_core.types import ARM_NAMES, Array

_SAME_ORIGIN = 0.01
"""Two URDFs of one robot agree on each joint's origin to this, in m and rad."""


@contextmanager
def _reading(urdf: Path) -> Iterator[Tree]:
    """Whatever is refused meanwhile is refused with the file's name."""
    data = read_limited(urdf, MAX_URDF_BYTES, "URDF")
    try:
        yield Tree(data, urdf)
    except FoldBackError as error:
        raise bad_input(f"the URDF {urdf}: {error}") from None


def read_model(settings: RobotSettings) -> RobotModel:
    """Raises `BAD_INPUT`, by name, for whatever does not fit. A missing mesh is only a warning."""
    with _reading(settings.urdf) as tree:
        arms = settings.arms
        chains = [_chain(tree, settings, *arm) for arm in zip(ARM_NAMES, arms, strict=True)]
        limits = np.array(
            [[tree.limits(name, settings.max_speed) for name in arm.joints] for arm in arms]
        )
        kinds = np.array([[tree.joints[name].type for name in arm.joints] for arm in arms])
        parts = [_hand_parts(tree, settings, *arm) for arm in zip(arms, chains, strict=True)]
    if tree.missing:
        logging.getLogger(__name__).warning(
            f"the URDF {settings.urdf}: {_absence(tree)}, so cylinders of link_radius stand in"
        )
    lower, upper, max_speed = np.moveaxis(limits, 2, 0).copy()
    home = np.array([arm.home for arm in arms])
    return RobotModel(
        name=settings.name,
        settings=settings,
        joint_names=tuple(arm.driver_joints for arm in arms),
        chains=np.array(chains),
        lower=lower,
        upper=upper,
        max_speed=max_speed,
        continuous=kinds == "continuous",
        home=home,
        posture=home,
        parts=parts,
        fingertip_offset=settings.gripper.finger_length,
        give=settings.give,
        angle_tolerance=settings.angle_tolerance,
    )


def _hand_parts(tree: Tree, settings: RobotSettings, arm: ArmSettings, chain: Array) -> list[Part]:
    """The arm's parts. If its fingers close along the hand's x, `chain` is turned to make it y."""
    parts = parts_of(tree, settings, arm, chain, False)
    travels = [(p.shape.placed(p.opened).vertices - p.shape.vertices).mean(axis=0) for p in parts]
    along_x, along_y, _ = np.abs(travels).sum(axis=0)
    if along_x <= along_y + _SAME_ORIGIN:
        return parts
    chain[-1] = chain[-1] @ transform((0, 0, 0), (0, 0, np.pi / 2))
    return parts_of(tree, settings, arm, chain, False)


def read_appearance(robot: RobotModel, urdf: Path) -> list[list[Part]]:
    """Each arm's visual parts by a URDF, which must have `robot`'s joints in their places."""
    arms = list(zip(robot.settings.arms, robot.chains, strict=True))
    with _reading(urdf) as tree:
        for arm in arms:
            _require_same_joints(tree, robot, *arm)
        parts = [parts_of(tree, robot.settings, *arm, True) for arm in arms]
        if tree.missing:
            raise bad_input(_absence(tree))
    return parts


def _absence(tree: Tree) -> str:
    first, *others = tree.missing
    return f"its mesh {first} is missing" + (f", with {len(others)} more" if others else "")


def _require_same_joints(tree: Tree, robot: RobotModel, arm: ArmSettings, chain: Array) -> None:
    if absent := [name for name in arm.joints if name not in tree.joints]:
        raise bad_input(f"it has no joint {absent[0]}, so it does not describe {robot.name}")
    origins = joint_origins(tree, robot.settings, arm, tree.joints[arm.joints[-1]].child)
    for name, ours, theirs in zip_longest(arm.joints, chain[:-1], origins[:-1], fillvalue=np.inf):
        if np.abs(ours - theirs).max() > _SAME_ORIGIN:
            raise bad_input(f"its joint {name} is not where {robot.name} has it, in metres")


def _chain(tree: Tree, settings: RobotSettings, side: str, arm: ArmSettings) -> Array:
    """One arm's row of `RobotModel.chains`."""
    held = dict(settings.held)
    if arm.fingertip not in tree.links:
        raise bad_input(f"it has no link {arm.fingertip}, which {side}.fingertip names")
    for name, _ in settings.gripper.mimic:
        if name not in tree.joints:
            raise bad_input(f"it has no joint {name}, which gripper.mimic names")
    for name in (*arm.joints, *held):
        if name not in tree.joints:
            where = "held" if name in held else f"{side}.joints"
            raise bad_input(f"it has no joint {name}, which {where} names")
        if name not in held and (kind := tree.joints[name].type) not in TURNING:
            raise bad_input(f"the joint {name} is {kind}, and an arm's joints must turn")
    way = tree.joints_to(arm.fingertip)
    moving = [joint.name for joint in way if joint.type != "fixed" and joint.name not in held]
    if moving != list(arm.joints):
        raise bad_input(
            f"the joints that move {arm.fingertip} are {', '.join(moving) or 'none'}, in that "
            f"order; {side}.joints must list them, or held give the positions of some"
        )
    chain = joint_origins(tree, settings, arm, arm.fingertip)
    tips = transform(arm.fingertip_pose[:3], arm.fingertip_pose[3:])
    chain[-1] = chain[-1] @ tips @ transform((0, 0, -settings.gripper.finger_length))
    return chain
