"""An arm's frames and solid parts, from the links of a URDF."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldback_core.robot.settings import ArmSettings, GripperSettings, RobotSettings
from foldback_core.robot.shapes import BASE, Part, rod, transform, z_along
from foldback_core.robot.urdf.tree import Tree
from foldback_core.types import Array

_SHORTEST = 0.005
"""No stand-in spans less, m."""
_MOST_PALM_GAP = 0.02
"""Between the last shape and the stand-in fingers, m."""
_FINGER_COLOR = (0.2, 0.2, 0.22)


def joint_origins(tree: Tree, settings: RobotSettings, arm: ArmSettings, end: str) -> Array:
    """(J + 1, 4, 4) each joint's frame in the one before, z along its axis, and last `end`'s."""
    origins, ahead = [], transform(arm.mount[:3], arm.mount[3:])
    for joint in tree.joints_to(end):
        ahead = ahead @ tree.step(joint, dict(settings.held))
        if joint.name in arm.joints:
            turn = z_along(tree.axis(joint))
            origins.append(ahead @ turn)
            ahead = turn.T
    return np.array([*origins, ahead])


def _links_from(
    tree: Tree, link: str, poses: Array, positions: list[dict[str, float]], arm: ArmSettings
) -> Iterator[tuple[str, Array]]:
    """`link` and all that it carries up to the arm's next joint, posed for each of `positions`."""
    yield link, poses
    for joint in tree.joints_from(link):
        if joint.name not in arm.joints:
            steps = np.array([tree.step(joint, each) for each in positions])
            yield from _links_from(tree, joint.child, poses @ steps, positions, arm)


def _stand(tree: Tree, settings: RobotSettings, arm: ArmSettings) -> Iterator[tuple[str, Array]]:
    """The links that hold the arm up, but for those that hold the other arm too."""
    other = settings.right if arm is settings.left else settings.left
    way = tree.joints_to(tree.joints[arm.joints[0]].child)
    shared = tree.joints_to(tree.joints[other.joints[0]].child) if other.mount == arm.mount else []
    pose = transform(arm.mount[:3], arm.mount[3:])
    for joint in way:
        if all(joint.parent != each.parent for each in shared):
            yield joint.parent, pose
        pose = pose @ tree.step(joint, dict(settings.held))


def _own_parts(
    tree: Tree, settings: RobotSettings, arm: ArmSettings, hand: Array, visual: bool
) -> list[Part]:
    """The URDF's own shapes. `hand` is the hand's frame in the last joint's."""
    gripper, count = settings.gripper, len(arm.joints)
    factors = [(arm.gripper_joint, 1.0), *gripper.mimic]
    positions = [
        dict(settings.held) | {name: factor * at for name, factor in factors} for at in gripper.ends
    ]
    parts = [
        Part(BASE, shape.placed(pose))
        for link, pose in _stand(tree, settings, arm)
        for shape in tree.shapes(link, visual)
    ]
    for frame, joint in enumerate(tree.joints[name] for name in arm.joints):
        start = z_along(tree.axis(joint)).T
        if frame == count - 1:
            frame, start = count, np.linalg.inv(hand) @ start
        links = _links_from(tree, joint.child, np.array([start, start]), positions, arm)
        parts += [
            Part(frame, shape.placed(closed), opened @ np.linalg.inv(closed))
            for link, (closed, opened) in links
            for shape in tree.shapes(link, visual)
        ]
    return parts


def _vertices(parts: list[Part], frame: int) -> Array:
    return np.vstack([np.empty((0, 3))] + [p.shape.vertices for p in parts if p.frame == frame])


def _fingers(gripper: GripperSettings, frame: int) -> Iterator[Part]:
    for side in (1, -1):
        start = np.array([0, side * gripper.finger_radius, 0])
        shape = rod(start, np.add(start, (0, 0, gripper.finger_length)), gripper.finger_radius)
        opened = transform((0, side * gripper.width / 2, 0))
        yield Part(frame, replace(shape, color=_FINGER_COLOR), opened)


def _stand_ins(parts: list[Part], chain: Array, settings: RobotSettings) -> Iterator[Part]:
    """Cylinders for the links, the palm and the fingers, where `parts` give them no shape."""
    hand, origin = len(chain) - 1, np.zeros(3)
    if not len(_vertices(parts, BASE)) and (foot := _foot(chain[0], settings)) is not None:
        yield Part(BASE, rod(foot, chain[0, :3, 3], settings.link_radius))
    for frame, following in enumerate(chain[1:-1, :3, 3]):
        own, span = _vertices(parts, frame), np.linalg.norm(following)
        if span > max(_SHORTEST, 2 * np.linalg.norm(np.ptp(own, axis=0)) if len(own) else 0):
            yield Part(frame, rod(origin, following, settings.link_radius))
    if not any(part.is_finger for part in parts):
        wrist, own = np.linalg.inv(chain[-1])[:3, 3], _vertices(parts, hand)
        bare = not len(own) or own[:, 2].max() < -_MOST_PALM_GAP
        if bare and np.linalg.norm(wrist) > _SHORTEST:
            yield Part(hand, rod(wrist, origin, settings.gripper.palm_radius))
        yield from _fingers(settings.gripper, hand)


def _foot(first: Array, settings: RobotSettings) -> Array | None:
    """The mount that lies on the first joint's axis, if one does."""
    for arm in settings.arms:
        *across, along = (arm.mount[:3] - first[:3, 3]) @ first[:3, :3]
        if np.hypot(*across) < _SHORTEST < abs(along):
            return np.array(arm.mount[:3])
    return None


def parts_of(
    tree: Tree, settings: RobotSettings, arm: ArmSettings, chain: Array, visual: bool
) -> list[Part]:
    """An arm's visual or collision shapes, and stand-ins for those that the URDF lacks."""
    parts = _own_parts(tree, settings, arm, chain[-1], visual)
    return [*parts, *_stand_ins(parts, chain, settings)]
