"""Where clouds come from, and how fresh they must be."""

from typing import Literal, Self

from pydantic import Field, model_validator

from foldback_core.robot.camera_frames import CLOUD_TOPIC, COLOR_TOPIC, DEPTH_TOPIC
from foldback_core.settings import Settings, TopicName


class SourceSettings(Settings):
    """Shared by the camera node, `foldback calibrate` and `foldback doctor`."""

    source: Literal["topic", "zed", "depth"] = Field(
        "topic", description="A PointCloud2 topic, the ZED SDK, or depth and colour image topics"
    )
    cloud_topic: TopicName = Field(CLOUD_TOPIC, description="The PointCloud2 topic")
    depth_topic: TopicName = Field(DEPTH_TOPIC, description="The depth image, aligned to colour")
    color_topic: TopicName = Field(COLOR_TOPIC, description="The colour image")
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

    @property
    def topic(self) -> str:
        """The one that the points come from."""
        return self.depth_topic if self.source == "depth" else self.cloud_topic

    @model_validator(mode="after")
    def _svo_needs_the_sdk(self) -> Self:
        if self.svo_file and self.source != "zed":
            raise ValueError("svo_file needs source zed")
        return self
