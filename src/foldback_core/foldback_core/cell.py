"""What is particular to one robot cell: its camera's pose, its table and its limits."""

from pydantic import Field

from foldback_core.baxter import FINGERTIP_OFFSET
from foldback_core.settings import Box, Settings

TABLE_Z = -0.145


class CameraPose(Settings):
    """The optical frame in `base`. The default is Flat'n'Fold's front camera."""

    position: tuple[float, float, float] = Field((1.525, -0.139, 0.420), description="m")
    quaternion: tuple[float, float, float, float] = Field(
        (0.0120, 0.8039, 0.0300, -0.5939), description="xyzw"
    )


class Limits(Settings):
    """What a motion must keep to, whatever the policy asks."""

    workspace: Box = Box(low=(0.25, -0.55, -0.30), high=(1.10, 0.55, 0.45))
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


class Cell(Settings):
    """The contents of a cell file. The defaults describe the simulated cell."""

    camera: CameraPose = CameraPose()
    floor_z: tuple[float, float] = Field(
        (TABLE_Z, TABLE_Z), description="Height at which each fingertip touches the table, m"
    )
    fingertip_offset: float = Field(
        FINGERTIP_OFFSET, ge=0.02, le=0.3, description="From the hand frame to the fingertips, m"
    )
    limits: Limits = Limits()
