"""What the names of a column's values say about which arm and which coordinate each one is."""

import re
from collections.abc import Iterator, Sequence

from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARM_NAMES

_EULER = ("roll", "pitch", "yaw")
EULER_NAMES = tuple(
    f"{side}_{part}" for side in ARM_NAMES for part in ("x", "y", "z", *_EULER, "gripper")
)
_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}
_ROTATION = {"q", "quat", "quaternion", "ori", "orientation", "rot", "rotation"}
_GRIPPER = {"gripper", "grip", "finger"}
_FILLERS = {
    *("pos", "position", "pose", "translation", "joint", "angle", "state", "observation"),
    *("ee", "eef", "tcp", "end", "effector", "endpoint", "tip", "hand", "arm", "robot"),
}


def _side_and_words(name: str) -> tuple[str, list[str]]:
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    return side, [word for word in words if word not in _SIDES and word not in _FILLERS]


def _plain(name: str) -> str:
    """`Left.S0.pos` is `left_s0`, and `ee_quat_w_R` is `right_qw`."""
    side, words = _side_and_words(name)
    if words and set(words) <= _GRIPPER:
        return f"{side}_gripper"
    rest = [word for word in words if word not in _ROTATION | {"euler", "rpy"}]
    if len(rest) == 1 and rest[0] in _EULER:
        return f"{side}_{rest[0]}"
    prefix = "q" if _ROTATION & set(words) else ""
    return f"{side}_{prefix}" + "_".join(w for w in words if w not in _ROTATION | _GRIPPER)


def joint_namings(robot: RobotSettings) -> Iterator[list[str]]:
    """The ways to name each arm's joints and gripper: by its side, or as its driver does."""
    sides = [f"{side}_" for side in ARM_NAMES]
    for prefixes in (sides, [arm.prefix for arm in robot.arms]):
        for plain_gripper in (True, False):
            yield [
                _plain(prefix + name)
                for prefix, arm in zip(prefixes, robot.arms, strict=True)
                for name in (*arm.joints, "gripper" if plain_gripper else arm.gripper_joint)
            ]


def named_order(names: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each of the `wanted` is among `names`, if each is there exactly once."""
    plain = [_plain(name) for name in names]
    if any(plain.count(name) != 1 or wanted.count(name) != 1 for name in wanted):
        return None
    return [plain.index(name) for name in wanted]


def numbered_order(names: Sequence[str]) -> list[int] | None:
    """Of 16 values whose names tell no coordinate, such as `motor_3`: the left arm's come first.

    None if the names say more than a number and a side, since they would then be ignored.
    """
    if not names:
        return list(range(16))
    sides, words = zip(*map(_side_and_words, names), strict=True)
    stems = {re.sub(r"\d", "", "".join(w for w in each if w not in _GRIPPER)) for each in words}
    if len(names) != 16 or len(stems - {""}) > 1:
        return None
    if any(sides) and any(sides.count(side) != 8 for side in ARM_NAMES):
        return None
    return sorted(range(16), key=sides.__getitem__)
