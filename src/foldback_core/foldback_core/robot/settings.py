"""The `robot` section of a cell file."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, field_validator, model_validator

from foldback_core.robot.model import ANGLE_TOLERANCE
from foldback_core.settings import Settings
from foldback_core.types import ARM_NAMES

DEFAULT_ROBOT = "baxter"
_FOLDER = Path(__file__).parent
SHIPPED_ROBOTS = tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))

_TOPIC = r"(/[A-Za-z_]\w*)+"
_Topic = Annotated[str, Field(pattern=rf"^{_TOPIC}$")]
_OptionalTopic = Annotated[str, Field(pattern=rf"^({_TOPIC})?$")]
_Name = Annotated[str, Field(min_length=1, max_length=200)]
_Length = Annotated[float, Field(ge=-5, le=5)]
_Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
Pose = tuple[_Length, _Length, _Length, _Angle, _Angle, _Angle]
"""x, y, z, roll, pitch and yaw, as in a URDF."""
_NO_POSE = (0.0,) * 6


def _pairs(values: Any) -> Any:
    """A mapping in the file is kept as pairs, since settings are hashed."""
    return tuple(values.items()) if isinstance(values, dict) else values


class ArmSettings(Settings):
    joints: tuple[_Name, ...] = Field(min_length=1, max_length=32, description="From the base out")
    fingertip: _Name = Field(description="The link that the fingertips are fixed to")
    fingertip_pose: Pose = Field(_NO_POSE, description="The fingertips' frame in that link")
    home: tuple[float, ...] = Field(description="An angle for each joint, rad")
    mount: Pose = Field(_NO_POSE, description="The URDF's root link in `base`")
    prefix: str = Field("", description="What the driver puts before each joint's name")
    gripper_joint: _Name = Field(description="The joint that the gripper's controller moves")
    trajectory_action: _Topic = Field(
        description="If left out, /SIDE_arm_controller/follow_joint_trajectory. Arms may share one"
    )
    gripper_action: _Topic = Field(description="If left out, /SIDE_gripper_controller/gripper_cmd")
    joint_states_topic: _Topic = "/joint_states"
    wrench_topic: _OptionalTopic = Field("", description="A WrenchStamped of the force on the hand")
    running_topic: _OptionalTopic = Field("", description="A Bool that is true while it may move")
    estop_topic: _OptionalTopic = Field("", description="A Bool that is true while e-stopped")

    @model_validator(mode="after")
    def _an_angle_for_each_joint(self) -> Self:
        if len(self.home) != len(self.joints):
            raise ValueError(f"home has {len(self.home)} angles, for {len(self.joints)} joints")
        return self

    @property
    def driver_joints(self) -> tuple[str, ...]:
        return tuple(self.prefix + name for name in self.joints)


class GripperSettings(Settings):
    action_type: Literal["ParallelGripperCommand", "GripperCommand"] = "ParallelGripperCommand"
    open: float = Field(description="The gripper joint's position when open")
    closed: float = Field(description="And when closed")
    mimic: tuple[tuple[_Name, float], ...] = Field(
        (),
        description="Joints that follow it though the URDF does not say so, each with its factor",
    )
    effort: float = Field(20.0, gt=0, le=500, description="The most that it may squeeze, N")
    width: float = Field(0.04, gt=0, le=0.2, description="Between the open fingers, m")
    finger_length: float = Field(0.06, ge=0.02, le=0.3, description="m")
    finger_radius: float = Field(0.006, gt=0, le=0.05, description="m")
    palm_radius: float = Field(0.04, gt=0, le=0.2, description="If the URDF gives no shape, m")

    _mimic_by_name = field_validator("mimic", mode="before")(_pairs)

    @model_validator(mode="after")
    def _moves(self) -> Self:
        if self.open == self.closed:
            raise ValueError(f"open and closed are both {self.open}")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        return self.closed, self.open

    def opening(self, position: float) -> float:
        """From 0 when closed to 1 when open."""
        return (position - self.closed) / (self.open - self.closed)


class RobotSettings(Settings):
    """A shipped robot's `name` gives every setting that is left out."""

    name: _Name = Field(
        description="A shipped robot's gives what is left out. Baxter takes only each arm's home"
    )
    urdf: Path = Field(description="Of one arm or of both, from the cell file's folder")
    left: ArmSettings
    right: ArmSettings
    gripper: GripperSettings
    held: tuple[tuple[_Name, float], ...] = Field(
        (), description="Other joints between the root and a fingertip, each with its position"
    )
    link_radius: float = Field(0.06, gt=0, le=0.3, description="If the URDF gives no shape, m")
    give: float = Field(
        0.002, ge=0, le=0.03, description="How far below its floor a fingertip is sent at most, m"
    )
    max_speed: float | None = Field(
        None,
        gt=0,
        le=20,
        description="Of any joint, and of those for which the URDF has none, rad/s",
    )
    orientation: Literal["own", "planned"] = Field(
        "own", description="Turn the hands as suits these arms, or as the planner asks"
    )
    angle_tolerance: float = Field(
        ANGLE_TOLERANCE, ge=ANGLE_TOLERANCE, le=3.2, description="Of a hand's orientation, rad"
    )

    _held_by_name = field_validator("held", mode="before")(_pairs)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        values = {"name": values} if isinstance(values, str) else values
        if not isinstance(values, dict):
            return values
        if values.get("name") in SHIPPED_ROBOTS:
            values = _merged(_shipped(values["name"]), values)
        elif "urdf" not in values:
            name, shipped = values.get("name", "it"), ", ".join(SHIPPED_ROBOTS)
            raise ValueError(f"{name} has no urdf, and is none of {shipped}")
        actions = {
            side: {
                "trajectory_action": f"/{side}_arm_controller/follow_joint_trajectory",
                "gripper_action": f"/{side}_gripper_controller/gripper_cmd",
            }
            for side in ARM_NAMES
        }
        return _merged(actions, values)

    @model_validator(mode="after")
    def _two_arms(self) -> Self:
        left, right = self.arms
        if len(left.joints) != len(right.joints):
            raise ValueError(f"left has {len(left.joints)} joints, and right {len(right.joints)}")
        shared = sorted(set(left.driver_joints) & set(right.driver_joints))
        apart = left.joint_states_topic != right.joint_states_topic
        if shared and not (apart and left.trajectory_action != right.trajectory_action):
            raise ValueError(
                f"both arms have the joint {shared[0]}; give each a prefix, or topics of its own"
            )
        if left.gripper_action == right.gripper_action:
            raise ValueError(f"both arms have the gripper_action {left.gripper_action}")
        return self

    @model_validator(mode="after")
    def _baxter_is_baxter(self) -> Self:
        if self.name == DEFAULT_ROBOT:
            ours = _shipped(DEFAULT_ROBOT)
            given = _changes(self.model_dump(mode="json", exclude_defaults=True), ours)
            for side in ARM_NAMES:
                if set(given.get(side, ())) <= {"home"}:
                    given.pop(side, None)
            if set(given) - {"name"}:
                raise ValueError("only the arms' home can be set for baxter")
        return self

    @property
    def arms(self) -> tuple[ArmSettings, ArmSettings]:
        return self.left, self.right

    def as_written(self) -> str | dict[str, Any]:
        """The least that a cell file must say of it."""
        if self.name not in SHIPPED_ROBOTS:
            return self.model_dump(mode="json", exclude_defaults=True)
        shipped = RobotSettings.model_validate(self.name).model_dump(mode="json")
        changes = _changes(self.model_dump(mode="json"), shipped)
        return {"name": self.name, **changes} if changes else self.name


@cache
def _shipped(name: str) -> dict[str, Any]:
    values = yaml.safe_load((_FOLDER / f"{name}.yaml").read_text())
    return values | {"urdf": str(_FOLDER / values["urdf"])}


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = {name for name in over if isinstance(over[name], dict) and name in under}
    groups = {name: under[name] | over[name] for name in both if isinstance(under[name], dict)}
    return under | over | groups


def _changes(values: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _changes(value, usual[name]) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != usual.get(name)
    }
