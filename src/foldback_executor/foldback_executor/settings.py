"""How fast the arms move, and what stops them."""

from typing import Annotated

from pydantic import Field

from foldback_core.settings import Settings

_SpeedScale = Annotated[
    float, Field(ge=0.05, le=1, description="Share of the demonstrations' and the joints' speeds")
]


class MotionSettings(Settings):
    """How the executor runs a checked motion."""

    speed_scale: _SpeedScale = 1.0
    acceleration_limit: float = Field(
        5.0, ge=0.1, le=20, description="The most that any joint is made to accelerate, rad/s²"
    )
    tracking_limit: float = Field(
        0.3, gt=0, le=0.5, description="A joint this far from its command stops the arms, rad"
    )
    arrival_distance: float = Field(
        0.025, gt=0, le=0.1, description="A fingertip at rest this near its target has arrived, m"
    )
    settle_timeout: float = Field(
        3.0, gt=0, le=30, description="Longest wait for the arms to arrive, s"
    )
    grip_timeout: float = Field(
        5.0, gt=0, le=30, description="Longest wait for a gripper to finish, s"
    )
    frame_age: float = Field(
        0.5, ge=0.2, le=30, description="The arms wait while the watch's newest frame is older, s"
    )
    blind_after: float = Field(
        2.5, ge=0.5, le=60, description="A longer wait for a frame ends the goal, s of wall time"
    )


class DriverSettings(MotionSettings):
    """The executor node's parameters."""

    speed_scale: _SpeedScale = 0.25
    dry_run: bool = Field(
        False, description="Check motions, even while disabled, but refuse to move"
    )
    simulated: bool = Field(False, description="Refuse to command anything but the simulator")
    robot: str = Field("", description="Refuse a cell file of any robot but this one")
    accept_robot_error: bool = Field(
        False, description="Move despite an error that the robot already reports as a goal begins"
    )
    force_limit: float = Field(
        40.0, gt=0, le=100, description="A greater force at either hand stops the arms, N"
    )
    stale_after: float = Field(
        0.2, ge=0.05, le=1, description="A joint not heard of for this long stops the arms, s"
    )
    pause_after: float = Field(
        0.25,
        ge=0.2,
        le=30,
        description="A node silent for this long halts the arms, s of wall time",
    )
    claim_timeout: float = Field(
        2.0, ge=0.5, le=30, description="A client silent for this long is dead, s of wall time"
    )
    connect_timeout: float = Field(
        15.0, gt=0, le=600, description="Longest wait for the robot's topics, s of wall time"
    )
    lead_in: float = Field(
        1.5, ge=0, le=10, description="Time to stream the measured pose before a first motion, s"
    )
    offset_tolerance: float = Field(
        0.01, gt=0, le=0.1, description="Most that the robot's endpoint may differ from ours, m"
    )
