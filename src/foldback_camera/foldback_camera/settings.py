"""Where clouds come from, and how fresh they must be."""

from typing import Literal, Self

from pydantic import Field, model_validator

from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.settings import Settings


class SourceSettings(Settings):
    """Shared by the camera node, `foldback calibrate` and `foldback doctor`."""

    source: Literal["topic", "zed"] = Field(
        "topic", description="Read a PointCloud2 topic, or open the camera with the ZED SDK"
    )
    cloud_topic: str = Field(
        CLOUD_TOPIC,
        pattern=r"^(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$",
        description="The PointCloud2 topic",
    )
    reliable: bool = Field(True, description="Set false for a topic that is published best-effort")
    stamps: Literal["header", "arrival"] = Field(
        "header",
        description="Date a cloud by its header, or by its arrival if its clock is not ours",
    )
    svo_file: str = Field("", description="A recording for the ZED SDK to play, a frame a request")
    latency: float = Field(0.2, ge=0, le=2, description="From capture to a cloud's stamp, s")
    cloud_timeout: float = Field(3.0, gt=0, le=60, description="Longest wait for a fresh cloud, s")
    open_timeout: float = Field(
        25.0, gt=0, le=3600, description="Longest that a request waits for the ZED SDK to open, s"
    )

    @model_validator(mode="after")
    def _svo_needs_the_sdk(self) -> Self:
        if self.svo_file and self.source != "zed":
            raise ValueError("svo_file needs source zed")
        return self
