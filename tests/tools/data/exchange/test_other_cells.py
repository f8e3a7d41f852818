"""Recordings of other robots and cameras than Baxter and a ZED."""

import io
import struct
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.formats.cell_file import save_cell
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.robot.kinematics import solve_path
from foldback_core.types import ARM_NAMES, ARMS, STEP_SECONDS
from support import made_recordings as made
from support.outside_formats import colored_clouds, imported, write_bag, write_lerobot

UR = Cell.parse({"robot": "ur5e-pair"})
SCALE = 160 / 1920
LENS = np.array([1070.1, 0, 940.31, 0, 1070.4301, 550.152]) * SCALE - [0, 0, 0.5, 0, 0, 0.5]


def ur_columns(times):
    """The names and (N, 14) positions of the joints, with the fingers' in metres."""
    robot, hands, names, values = UR.model, made.hands(times), [], []
    for arm, settings in zip(ARMS, robot.settings.arms, strict=True):
        names += [*settings.driver_joints, settings.prefix + settings.gripper_joint]
        values += [solve_path(arm, hands[:, arm], robot.posture[arm], None, robot)[0]]
        values += [robot.settings.gripper.open * (1 - hands[:, arm, 7:])]
    return names, np.hstack(values)


def assert_follows_the_path(outcome):
    (episode,) = outcome.episodes.values()
    kept = [0, 1, 2, 7]
    np.testing.assert_allclose(episode.actions[..., kept], made.hands()[1:, :, kept], atol=0.002)
    assert episode.observations[0].state.joints.shape == (2, 6)


@pytest.fixture
def ur_flags(tmp_path):
    save_cell(UR, tmp_path / "cell.yaml")
    return "--cell", tmp_path / "cell.yaml"


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_bag_is_imported_by_the_cells_robot(tmp_path, capfd, ur_flags, wrapped):
    def of_the_ur(types, messages):
        clouds = [message for message in messages if message[0] == CLOUD_TOPIC]
        names, rows = ur_columns(made.TIMES)
        rows = (rows + np.pi) % (2 * np.pi) - np.pi if wrapped else rows
        for time, row, (_, _, cloud) in zip(made.TIMES, rows, clouds, strict=True):
            state = types["sensor_msgs/msg/JointState"](cloud.header, names, row, row[:0], row[:0])
            yield "/joint_states", time, state
        yield from clouds

    bag = write_bag(tmp_path / "ur", "mcap", alter=of_the_ur)
    assert "give its cell file with --cell" in imported(capfd, bag, tmp_path / "out").err
    assert_follows_the_path(imported(capfd, bag, tmp_path / "out", *ur_flags))


def lerobot(tmp_path, capfd, names, state, *flags, fps=1 / STEP_SECONDS):
    columns = {"observation.state": state, "observation.points": colored_clouds(len(state))}
    source = write_lerobot(tmp_path / "in", "v3.0", columns, fps, names, episodes=1)
    return imported(capfd, source, tmp_path / "out", *flags)


def test_a_lerobot_set_of_joints_is_imported_by_the_cells_robot(tmp_path, capfd, ur_flags):
    names, state = ur_columns(made.TIMES)
    names = [f"{name}.pos" for name in names]
    assert_follows_the_path(lerobot(tmp_path, capfd, names[::-1], state[:, ::-1], *ur_flags))


@pytest.mark.parametrize(("pattern", "degrees"), [("{}_{}", False), ("{}.ee.{}.pos", True)])
def test_hands_may_be_roll_pitch_and_yaw(tmp_path, capfd, pattern, degrees):
    hands = made.hands().reshape(-1, 8)
    angles = Rotation.from_quat(hands[:, 3:7]).as_euler("xyz", degrees)
    state = np.hstack([hands[:, :3], angles, hands[:, 7:]]).reshape(-1, 14)
    parts = ("x", "y", "z", "roll", "pitch", "yaw", "gripper")
    names = [pattern.format(side, part) for side in ARM_NAMES for part in parts]
    made.assert_is_the_demonstration(lerobot(tmp_path, capfd, names, state).episodes["000000"])


def test_a_gripper_that_jitters_half_way_makes_no_more_key_actions(tmp_path, capfd):
    hands = made.hands()
    hands[2:7, :, 7] = hands[12:17, :, 7] = np.array([[0.48], [0.53], [0.47], [0.52], [0.49]])
    outcome = lerobot(tmp_path, capfd, None, hands.reshape(-1, 16))
    made.assert_is_the_demonstration(outcome.episodes["000000"])


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def as_images(types, messages, encoding, compressed, color_frame="camera_color_optical_frame"):
    """Depth and colour images in place of each cloud, as a RealSense's driver names them."""
    view, kind = made.view(), lambda name: types[f"sensor_msgs/msg/{name}"]
    metres = view.points[..., 2]
    depth = np.nan_to_num(metres * 1000).round().astype("<u2") if encoding == "16UC1" else metres
    stored = depth if encoding == "16UC1" else np.nan_to_num(10100 / metres - 1009).round()
    packed = struct.pack("<iff", 0, 10100, -1009) + png(stored.astype("<u2"))
    images = {
        "aligned_depth_to_color": (depth, encoding, "compressedDepth", packed),
        "color": (view.colors, "rgb8", "compressed", png(view.colors)),
    }
    region = kind("RegionOfInterest")(0, 0, 0, 0, False)
    lens = "plumb_bob", np.zeros(5), np.append(LENS, [0, 0, 1]), np.zeros(9), np.zeros(12)
    for topic, time, message in messages:
        if topic != CLOUD_TOPIC:
            yield topic, time, message
            continue
        for name, (pixels, code, transport, data) in images.items():
            frame = color_frame if name == "color" else "camera_color_optical_frame"
            header, size = replace(message.header, frame_id=frame), pixels.shape[:2]
            info = kind("CameraInfo")(header, *size, *lens, 0, 0, region)
            yield f"/camera/{name}/camera_info", time, info
            if compressed:
                values = header, f"{code}; {transport}", np.frombuffer(data, np.uint8)
                yield (
                    f"/camera/{name}/image_raw/{transport}",
                    time,
                    kind("CompressedImage")(*values),
                )
            else:
                raw = np.frombuffer(pixels.tobytes(), np.uint8)
                image = kind("Image")(header, *size, code, 0, len(raw) // size[0], raw)
                yield f"/camera/{name}/image_raw", time, image


@pytest.mark.parametrize(
    ("name", "storage", "encoding", "compressed"),
    [
        ("a.bag", "ros1", "16UC1", False),
        ("a", "mcap", "32FC1", False),
        ("a", "mcap", "16UC1", True),
        ("a", "sqlite3", "32FC1", True),
    ],
)
def test_a_bag_of_images_is_imported(tmp_path, capfd, name, storage, encoding, compressed):
    alter = partial(as_images, encoding=encoding, compressed=compressed)
    outcome = imported(capfd, write_bag(tmp_path / name, storage, alter=alter), tmp_path / "out")
    assert outcome.status == 0, outcome.err
    made.assert_is_the_demonstration(outcome.episodes[name], within=0.001)


def test_depth_that_is_not_aligned_to_colour_says_how_to_align_it(tmp_path, capfd):
    alter = partial(as_images, encoding="16UC1", compressed=False, color_frame="other")
    outcome = imported(capfd, write_bag(tmp_path / "a", "mcap", alter=alter), tmp_path / "out")
    assert (outcome.status, "align_depth.enable" in outcome.err) == (2, True)
