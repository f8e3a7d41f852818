"""How fast the arms move, and what stops them."""

from pydantic import Field

from foldback_core.settings import Settings


class MotionSettings(Settings):
    """How the executor runs a checked motion."""

    speed_scale: float = Field(
        1.0, ge=0.05, le=1, description="Share of the demonstrations' speed and of joint speeds"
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
