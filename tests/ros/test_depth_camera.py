"""Depth and colour images, as the RealSense and Orbbec drivers publish them."""

import array
import time

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image

from foldback_camera.ros.sources import open_source
from foldback_camera.settings import SourceSettings
from foldback_core.errors import FoldBackError
from foldback_ros.messages.conversions import time_to_msg
from foldback_ros.messages.depth_images import decode_images, encode_images
from foldback_ros.nodes.waiting import wait_until
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene


def image(pixels, encoding, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    height, width = pixels.shape[:2]
    message = Image(height=height, width=width, encoding=encoding, step=rows.shape[1])
    message.data, message.is_bigendian = array.array("B", rows.tobytes()), pixels.dtype == ">u2"
    return message


def info(width=64, height=48, focal=50.0, d=()):
    k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(width=width, height=height, k=k, d=d, distortion_model="rational_polynomial")


def frame(**changes):
    """A wall 1.5 m away."""
    messages = {
        "depth": image(np.full((48, 64), 1500, "<u2"), "16UC1"),
        "depth_info": info(),
        "color": image(np.full((48, 64, 3), (200, 30, 10), np.uint8), "rgb8"),
        "color_info": info(),
    }
    return messages | changes


def test_the_simulators_images_give_back_its_cloud():
    world = World(Scene())
    cloud = world.capture()
    depth, color, both = encode_images(cloud, world.intrinsics)
    found = decode_images(depth, both, color, both)
    near = ~(cloud.points[..., 2] > 60)
    np.testing.assert_allclose(found.points[near], cloud.points[near], atol=0.0006)
    np.testing.assert_array_equal(found.colors, cloud.colors)


@pytest.mark.parametrize(
    "changes",
    [
        {"depth": image(np.full((48, 64), 1.5, "<f4"), "32FC1")},
        {"depth": image(np.full((48, 64), 1500, ">u2"), "mono16", padding=6)},
        {"depth_info": info(128, 96, 100.0)},
        {"color": image(np.full((96, 128, 4), (10, 30, 200, 255), np.uint8), "bgra8")},
    ],
)
def test_encodings_padding_and_scaling_give_the_same_cloud(changes):
    plain, found = decode_images(**frame()), decode_images(**frame(**changes))
    assert plain.points[0, 0] == pytest.approx((-0.945, -0.705, 1.5))
    np.testing.assert_allclose(found.points, plain.points, atol=1e-6)
    np.testing.assert_array_equal(found.colors, plain.colors)


def test_a_distorted_pixel_is_put_back_on_its_ray():
    k1, p1, k4 = 0.12, 0.004, 0.03
    lens = info(d=[k1, 0.0, p1, 0.0, 0.0, k4, 0.0, 0.0])
    x, y, _ = decode_images(**frame(depth_info=lens, color_info=lens)).points[2, 60] / 1.5
    r2 = x * x + y * y
    radial = (1 + k1 * r2) / (1 + k4 * r2)
    pixel = (
        50 * (x * radial + 2 * p1 * x * y) + 31.5,
        50 * (y * radial + p1 * (r2 + 2 * y * y)) + 23.5,
    )
    assert pixel == pytest.approx((60, 2), abs=0.01)


def test_holes_and_what_the_colour_image_misses_are_not_points():
    depth = np.full((48, 64), 1500, "<u2")
    depth[24, 30] = 0
    narrow = frame(depth=image(depth, "16UC1"), color_info=info(focal=100.0))
    assert np.isfinite(decode_images(**narrow).points[..., 2]).sum() == 32 * 24 - 1


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("depth", lambda m: setattr(m.header, "frame_id", "depth_optical_frame"), "not aligned"),
        ("depth", lambda m: setattr(m, "encoding", "rgb8"), "encoding is 'rgb8'"),
        ("color", lambda m: m.data.pop(), "truncated"),
        ("depth_info", lambda m: m.k.fill(0), "uncalibrated"),
        ("color_info", lambda m: setattr(m, "height", 36), "is for 64 by 36"),
    ],
)
def test_images_that_cannot_be_used_are_refused_by_cause(name, spoil, cause):
    messages = frame()
    spoil(messages[name])
    with pytest.raises(FoldBackError, match=cause):
        decode_images(**messages)


def test_an_orbbecs_topics_are_paired_by_their_stamps(probe):
    names = {"depth_topic": "/camera/depth/image_raw", "color_topic": "/camera/color/image_raw"}
    source = open_source(probe, SourceSettings(source="depth", latency=0, cloud_timeout=1, **names))
    topics = [f"/camera/{s}/{t}" for s in ("depth", "color") for t in ("image_raw", "camera_info")]
    with pytest.raises(FoldBackError, match="nothing has arrived on /camera/depth/image_raw"):
        source.grab(time.time())
    messages, lag = frame(), [2.0]
    ends = [
        probe.create_publisher(type(m), t, 1)
        for t, m in zip(topics, messages.values(), strict=True)
    ]

    def publish():
        messages["depth"].header.stamp = time_to_msg(time.time())
        messages["color"].header.stamp = time_to_msg(time.time() - lag[0])
        for end, message in zip(ends, messages.values(), strict=True):
            end.publish(message)

    probe.create_timer(0.05, publish)
    wait_until(lambda: not source._unheard(), 60, "the images")
    with pytest.raises(FoldBackError, match="s apart"):
        source.grab(time.time())
    lag[0] = 0.02
    wait_until(source.rate, 60, "a pair of images")
    cloud = source.grab(asked := time.time())
    assert (cloud.stamp >= asked, cloud.points.shape) == (True, (48, 64, 3))
