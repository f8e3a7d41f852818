"""What is particular to one robot cell: its robot, its camera's pose, its table and its limits."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator, model_serializer, model_validator

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.robot.baxter import BAXTER, FINGERTIP_OFFSET
from foldback_core.robot.model import RobotModel
from foldback_core.robot.settings import DEFAULT_ROBOT, RobotSettings
from foldback_core.robot.urdf.reading import read_model
from foldback_core.settings import Box, Settings
from foldback_core.types import ARM_NAMES, Array

TABLE_Z = -0.145
TABLE_MIDDLE = np.array([0.68, 0.0])
"""Of the area in which garments are folded, m."""
_LEAST_TABLE = 0.01
"""No table is narrower, m."""

_Coordinate = Annotated[float, Field(ge=-5, le=5)]
_Place = tuple[_Coordinate, _Coordinate]
_Height = Annotated[float, Field(ge=-1, le=0.5)]
_Corners = tuple[tuple[float, float], ...]
_Slope = Annotated[float, Field(ge=-0.2, le=0.2)]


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


@lru_cache(maxsize=8)
def _sides_of(corners: _Corners) -> Array:
    """(S, 3) the outward normal and the offset of each side of the corners' convex hull."""
    from scipy.spatial import ConvexHull  # It is slow to import.

    return ConvexHull(corners).equations


class CameraPose(Settings):
    """The optical frame in `base`. The default is Flat'n'Fold's front camera."""

    position: tuple[_Coordinate, _Coordinate, _Coordinate] = Field(
        (1.525, -0.139, 0.420), description="m"
    )
    quaternion: tuple[float, float, float, float] = Field(
        (0.0120, 0.8039, 0.0300, -0.5939), description="xyzw"
    )
    residual: float = Field(0.0, ge=0, le=0.05, description="RMS of the calibration's fit, m")

    @field_validator("quaternion")
    @classmethod
    def _unit_length(cls, quaternion: tuple[float, ...]) -> tuple[float, ...]:
        if abs((length := math.hypot(*quaternion)) - 1) > 0.01:
            raise ValueError(f"its length is {length:.3g}, not 1")
        return quaternion


class Limits(Settings):
    """What a motion must keep to, whatever the policy asks."""

    workspace: Box = Box(low=(0.22, -0.70, -0.30), high=(1.13, 0.70, 0.45))
    press_depth: float = Field(
        0.02, ge=0, le=0.03, description="How far below its floor a fingertip may be sent, m"
    )
    arm_clearance: float = Field(
        0.005, ge=0, le=0.2, description="Least gap between the two arms' links, m"
    )
    stretch: float = Field(
        0.05, ge=0, le=0.2, description="How far two holding hands may part beyond their grasp, m"
    )
    joint_jump: float = Field(
        0.5, gt=0, le=1, description="Most that a joint may turn in 4 cm of a motion, rad"
    )
    start_distance: float = Field(
        0.10, gt=0, le=0.2, description="Farthest that a motion may start from the measured pose, m"
    )


class Laundry(Settings):
    """The places of `fold_all`, each as the x and y of its middle."""

    pile: _Place | None = Field(None, description="Where the unfolded garments lie, m")
    stack: _Place | None = Field(None, description="Where the neat folds are stacked, m")
    rejects: _Place | None = Field(None, description="Where what cannot be folded is dropped, m")
    highest_pile: float = Field(0.30, gt=0, le=0.5, description="A higher pile is refused, m")
    highest_stack: float = Field(0.15, gt=0, le=0.4, description="A stack this high is full, m")


class Cell(Settings):
    """The contents of a cell file. The defaults describe the simulated cell."""

    camera: CameraPose = CameraPose()
    table: tuple[_Slope, _Slope, _Height] = Field(
        (0.0, 0.0, TABLE_Z), description="The table as the camera sees it: z = table @ (x, y, 1)"
    )
    edges: tuple[tuple[_Coordinate, _Coordinate], ...] | None = Field(
        None, min_length=3, max_length=64, description="The x and y of the table's corners, m"
    )
    floor_z: tuple[_Height, _Height] = Field(
        (TABLE_Z, TABLE_Z), description="Height at which each fingertip touches the table, m"
    )
    fingertip_offset: float = Field(
        FINGERTIP_OFFSET, ge=0.02, le=0.3, description="From the hand frame to the fingertips, m"
    )
    limits: Limits = Limits()
    robot: RobotSettings | None = Field(None, description="Baxter if left out")
    aside: tuple[_Coordinate, _Coordinate] | None = Field(
        None, description="The x and y to which a folded garment's middle is dragged if asked, m"
    )
    laundry: Laundry = Laundry()

    @property
    def model(self) -> RobotModel:
        return model_of(self.robot)

    @property
    def controlled(self) -> RobotSettings | None:
        """The robot's settings if ros2_control drives it, as it does all but Baxter."""
        return self.robot if self.model.name != DEFAULT_ROBOT else None

    def beyond_edges(self, places: Array) -> Array:
        """(...,) how far (..., 2) places are past the table's edges, m. Negative on the table."""
        if self.edges is None:
            return np.full(places.shape[:-1], -np.inf)
        sides = _sides_of(self.edges)
        return (places @ sides[:, :2].T + sides[:, 2]).max(axis=-1)

    @field_validator("edges")
    @classmethod
    def _enclose_a_table(cls, edges: _Corners | None) -> _Corners | None:
        if edges and np.linalg.matrix_rank(np.subtract(edges, edges[0]), _LEAST_TABLE) < 2:
            raise ValueError("the corners lie along one line")
        return edges

    @field_validator("robot", mode="before")
    @classmethod
    def _baxter_by_default(cls, robot: Any) -> Any:
        return None if robot in ("", DEFAULT_ROBOT) else robot

    @field_validator("robot")
    @classmethod
    def _fits_its_urdf(cls, robot: RobotSettings | None) -> RobotSettings | None:
        try:
            model_of(robot)
        except FoldBackError as error:
            raise ValueError(error.message) from None
        return robot

    @model_validator(mode="after")
    def _fingers_of_the_robot(self) -> Self:
        """Only Baxter reports its fingers' length. Any other's section says where its tips are."""
        if self.controlled:
            length = self.model.fingertip_offset
            if "fingertip_offset" in self.model_fields_set and self.fingertip_offset != length:
                raise ValueError("fingertip_offset is Baxter's; set the arms' fingertip_pose")
            self.__dict__["fingertip_offset"] = length
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, dump: Any) -> Any:
        values = dump(self)
        if values.pop("robot", None) and self.robot:
            values["robot"] = self.robot.as_written()
        for name in ("edges", "aside"):
            if getattr(self, name) is None:
                values.pop(name, None)
        if values.pop("laundry", None) and self.laundry != Laundry():
            values["laundry"] = self.laundry.model_dump(mode="json", exclude_none=True)
        if self.controlled:
            values.pop("fingertip_offset", None)
        return values
