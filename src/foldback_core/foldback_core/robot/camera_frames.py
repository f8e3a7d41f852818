"""The frames that a cloud may come in, and where each lies in `base`."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import CameraPose
from foldback_core.types import Array, CloudFrame

CLOUD_TOPIC = "/zed/zed_node/point_cloud/cloud_registered"
ZED_FRAME = "zed_left_camera_frame"
"""Where the ZED wrapper publishes, and the body frame that it publishes in."""

DEPTH_TOPIC = "/camera/camera/aligned_depth_to_color/image_raw"
COLOR_TOPIC = "/camera/camera/color/image_raw"
"""Where a RealSense's driver publishes."""

WATCH_TOPIC = "camera/watch"
"""Where the camera node sends the executor its thinned frames."""

OPTICAL_FROM_BODY = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])
"""Turns a point of the body frame (x forward, z up) into the optical (z forward, y down)."""


def info_topic(image_topic: str) -> str:
    """Where an image's `CameraInfo` is, by image_transport's convention."""
    return "".join([*image_topic.rpartition("/")[:2], "camera_info"])


def camera_in_base(pose: CameraPose, frame: CloudFrame) -> Array:
    """(4, 4): takes the points of a cloud in `frame` to `base`."""
    transform = np.eye(4)
    if frame != "base":
        optical = Rotation.from_quat(pose.quaternion).as_matrix()
        transform[:3, :3] = optical @ OPTICAL_FROM_BODY if frame == "body" else optical
        transform[:3, 3] = pose.position
    return transform
