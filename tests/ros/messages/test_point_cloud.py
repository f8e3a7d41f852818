import array
import sys

import numpy as np
import pytest
from sensor_msgs.msg import PointCloud2, PointField

from foldback_camera.ingest import to_base
from foldback_camera.settings import SourceSettings
from foldback_camera.zed import ZedSource
from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.types import Cloud
from foldback_ros.messages.point_cloud import decode_cloud, encode_cloud
from support.fake_zed import FakeZed

POINTS = np.arange(1, 19, dtype=np.float32).reshape(2, 3, 3) / 8
COLORS = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) + 200


def message(points=POINTS, step=16, rgb=12, spare=0, kind="<f4", frame="zed_left_camera_frame"):
    height, width, _ = points.shape
    size, data = np.dtype(kind).itemsize, bytearray()
    for row in range(height):
        for column in range(width):
            point = bytearray(b"\xff" * step)
            point[: 3 * size] = points[row, column].astype(kind).tobytes()
            if rgb:
                argb = b"\xff" + COLORS[row, column].tobytes()
                point[rgb : rgb + 4] = argb if kind[0] == ">" else argb[::-1]
            data += point
        data += b"\xff" * spare
    datatype = PointField.FLOAT64 if size == 8 else PointField.FLOAT32
    fields = [PointField(name=n, offset=i * size, datatype=datatype) for i, n in enumerate("xyz")]
    fields += [PointField(name="rgb", offset=rgb, datatype=PointField.FLOAT32)] if rgb else []
    cloud = PointCloud2(height=height, width=width, fields=fields[::-1], point_step=step)
    cloud.row_step, cloud.is_bigendian = width * step + spare, kind[0] == ">"
    cloud.data, cloud.header.frame_id, cloud.is_dense = array.array("B", data), frame, True
    return cloud


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"step": 20, "rgb": 16},
        {"step": 32, "rgb": 16},
        {"spare": 8},
        {"step": 28, "rgb": 24, "kind": "<f8"},
        {"kind": ">f4"},
        {"step": 19, "rgb": 13, "spare": 1},
    ],
    ids=str,
)
def test_every_layout_gives_the_same_points(layout):
    cloud = decode_cloud(message(**layout))
    np.testing.assert_array_equal(cloud.points, POINTS)
    np.testing.assert_array_equal(cloud.colors, COLORS)


def test_invalid_points_become_nan_whatever_is_dense_says():
    points = POINTS.copy()
    points[0] = [[np.inf, 1, 1], [1, np.nan, 1], [0, 0, 0]]
    decoded = decode_cloud(message(points)).points
    assert np.isnan(decoded[0]).all()
    np.testing.assert_array_equal(decoded[1], POINTS[1])


def test_unorganised_colourless_and_empty_clouds():
    cloud = decode_cloud(message(POINTS[:1], step=12, rgb=None))
    assert (cloud.points.shape, cloud.colors) == ((3, 3), None)
    assert decode_cloud(message(POINTS[:0])).points.shape == (0, 3)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda cloud: cloud.data.pop(), "truncated: 95 of 96 bytes"),
        (lambda cloud: setattr(cloud, "row_step", 40), "row_step is 40"),
        (lambda cloud: cloud.fields.pop(), "needs x, y and z"),
        (lambda cloud: setattr(cloud.fields[1], "datatype", PointField.INT16), "as floats"),
        (lambda cloud: setattr(cloud.fields[0], "offset", 14), "rgb at offset 14"),
        (lambda cloud: setattr(cloud.header, "frame_id", "map"), "'map' is unknown"),
        (lambda cloud: setattr(cloud.header, "frame_id", ""), "'' is unknown"),
    ],
)
def test_a_damaged_cloud_or_an_unknown_frame_is_refused(damage, cause):
    cloud = message()
    damage(cloud)
    with pytest.raises(FoldBackError, match=cause):
        decode_cloud(cloud)


def test_wrapper_optical_and_sdk_agree_on_a_point_in_base(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyzed.sl", FakeZed())
    forward, optical = np.array([[[1.0, 0, 0]]]), np.array([[[0, 0, 1.0]]])
    clouds = [
        decode_cloud(message(forward)),
        decode_cloud(message(optical, frame="zed_left_camera_optical_frame")),
        decode_cloud(message(optical, frame="zed_left_camera_frame_optical")),
        ZedSource(SourceSettings(source="zed")).grab(0.0),
    ]
    for cloud in clouds:
        in_base = to_base(cloud, Cell()).points.reshape(-1, 3)[0]
        # By hand: the camera's position plus the third column of its rotation.
        np.testing.assert_allclose(in_base, (0.5709, -0.0765, 0.1272), atol=2e-4)


def test_encoding_gives_the_wrappers_bytes_and_axes():
    encoded = encode_cloud(Cloud(POINTS, COLORS, "optical", 12.25))
    expected = message(POINTS[..., [2, 0, 1]] * (1, -1, -1))
    assert (encoded.data, encoded.header.frame_id) == (expected.data, expected.header.frame_id)
    assert decode_cloud(encoded).stamp == 12.25
