"""The camera node: ingests a fresh cloud whenever it is asked to observe, and feeds the watch."""

from functools import cached_property
from typing import Any

from foldback_msgs.srv import Observe
from pydantic import Field

from foldback_camera.ingest import IngestCamera
from foldback_camera.ros.sources import open_source
from foldback_camera.ros.transform import CameraTransform
from foldback_camera.ros.watch_publisher import WatchPublisher
from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import load_empty_table
from foldback_core.robot.camera_frames import ZED_FRAME, camera_in_base
from foldback_core.settings import IngestSettings
from foldback_ros.messages.conversions import (
    observation_to_msg,
    photo_to_msg,
    settings_from_json,
    state_from_msg,
)
from foldback_ros.messages.depth_images import OPTICAL_FRAME
from foldback_ros.messages.point_cloud import frame_named
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import run_node


class CameraSettings(SourceSettings):
    camera_frame: str = Field(
        ZED_FRAME, description="The clouds' frame, to be placed in TF; empty to leave TF alone"
    )


class CameraNode(FoldBackNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("camera", **options)
        self._config = self.settings(CameraSettings)
        self._source = open_source(self, self._config)
        self.serve(Observe, "camera/observe", self._observe)
        # A recording moves on a frame with each request, and shows no present workspace.
        live = not self._config.svo_file
        self._watch = WatchPublisher(self, self._source.grab_thinned) if live else None
        self._frame = self._config.camera_frame
        if self._config.source == "depth" and self._frame == ZED_FRAME:
            self._frame = OPTICAL_FRAME
        if self._frame:
            self._axes = frame_named(self._frame)
            self._placing = self.create_wall_timer(0.5, self._place_in_tf)

    @cached_property
    def _camera(self) -> IngestCamera:
        cell, file = self.cell, self.cell_file
        return IngestCamera(self._source, cell, load_empty_table(file) if file else None)

    def _observe(self, request: Observe.Request, response: Observe.Response) -> None:
        settings = settings_from_json(IngestSettings, request.settings)
        observation = self._camera.observe(settings, state_from_msg(request.state), request.image)
        response.observation = observation_to_msg(observation)
        response.photo = photo_to_msg(observation.photo)

    def _place_in_tf(self) -> None:
        """Runs until there is a cell file, which a simulator writes some time after we start."""
        if self.cell_file is None or not self.cell_file.exists():
            return
        self._placing.cancel()
        try:
            in_base = camera_in_base(self.cell.camera, self._axes)
            CameraTransform(self, self._frame, in_base)
        except ImportError:
            self.get_logger().info("tf2_msgs is not installed, so the camera is not placed in TF")
        except FoldBackError as error:
            self.get_logger().error(error.message)

    def wind_down(self, reason: FoldBackError) -> None:
        if self._watch:
            self._watch.close()

    def problem(self) -> str:
        if isinstance(self._source, CloudStream) and self._source.rate() == 0:
            return f"no clouds are arriving on {self._config.topic}"
        return super().problem()


def main() -> None:
    run_node(CameraNode)


if __name__ == "__main__":
    main()
