"""The made demonstration as other programs would have written it. No writer of ours is used."""

import csv
import io
import json

import numpy as np
from PIL import Image

from foldback_camera.ingest import to_base
from foldback_core.cell import Cell
from foldback_core.robot.baxter import FINGER_TRAVEL, JOINT_NAMES
from foldback_core.robot.camera_frames import CLOUD_TOPIC, OPTICAL_FROM_BODY, ZED_FRAME
from foldback_learn.dataset import Dataset
from support import made_recordings as made
from support.command import run

EPOCH = 1722268376166084722
TABLE = "processed_output_zed.csv"
COLUMNS = [
    "left_pos",
    "left_ori",
    "time",
    "right_pos",
    "right_ori",
    "left_gripper",
    "right_gripper",
]
ANGLE_NAMES = [
    f"{name}.pos" for arm in JOINT_NAMES for name in (*arm, arm[0].replace("s0", "gripper"))
]
_GRIPPER_STATE = "baxter_core_msgs/msg/EndEffectorState"


def imported(capfd, source, out, *flags, garment="towel"):
    """The command's outcome, with the `episodes` that it left by name."""
    outcome = run(capfd, "import", source, "--garment", garment, "--out", out, "--json", *flags)
    names = Dataset(out).names() if outcome.status == 0 else []
    outcome.episodes = {name: Dataset(out).episode(name) for name in names}
    return outcome


def pose_rows(times=made.TIMES, hands=None):
    rows = []
    for time, both in zip(times, made.hands(times) if hands is None else hands, strict=True):
        rows.append({"time": EPOCH + round(time * 1e9)})
        for side, hand in zip(("left", "right"), both.tolist(), strict=True):
            rows[-1][f"{side}_pos"] = dict(zip("xyz", hand[:3], strict=True))
            rows[-1][f"{side}_ori"] = dict(zip("xyzw", hand[3:7], strict=True))
            rows[-1][f"{side}_gripper"] = hand[7]
    return rows


def csv_text(rows, delimiter=","):
    writer = csv.DictWriter(
        text := io.StringIO(), COLUMNS, delimiter=delimiter, lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write_flatnfold(folder, rows=None, width=160):
    rows, view = rows or pose_rows(), made.view(width)
    depth = np.nan_to_num(view.points[..., 2] * 1000).round().astype(np.uint16)
    for kind, pixels in (("depth", depth), ("rgb", view.colors)):
        (images := folder / "bag_images" / kind).mkdir(parents=True)
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
        for row in rows:
            (images / f"{row['time']}.png").write_bytes(png.getvalue())
    (folder / TABLE).write_text(csv_text(rows))
    return folder


def colored_clouds(frames, scale=1):
    """(frames, 2048, 6) in `base`, with colours from 0 to `scale`."""
    cloud = to_base(made.view(), Cell())
    values = np.dstack([cloud.points, cloud.colors / 255 * scale]).reshape(-1, 6)
    inside = values[(np.abs(values[:, :2] - made.CENTRE) < 0.3).all(axis=1)]
    chosen = np.random.default_rng(0).permutation(inside)[:2048]
    return np.repeat(chosen[None], frames, axis=0).astype(np.float32)


def write_dp3(folder, ends, zarr_format=2, **arrays):
    import zarr

    root = zarr.create_group(folder, zarr_format=zarr_format)
    for name, values in arrays.items():
        root.create_array(f"data/{name}", data=values)
    root.create_array("meta/episode_ends", data=np.array(ends))
    return folder


def joint_frames(fps):
    """LeRobot's columns for the demonstration in joint space."""
    hands = made.hands(np.arange(round(made.TIMES[-1] * fps) + 1) / fps)
    state = np.dstack([made.joints(hands), hands[..., 7]]).reshape(-1, 16).astype(np.float32)
    return {"observation.state": state, "observation.points": colored_clouds(len(state))}


def write_lerobot(folder, version, columns, fps, names=None, episodes=2):
    """The same episode over again: in a file each for v2.1, and in one for v3.0."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def nested(values):
        inner = pa.array(values.ravel())
        for size in values.shape[:0:-1]:
            inner = pa.FixedSizeListArray.from_arrays(inner, size)
        return inner

    table = pa.table({key: nested(values) for key, values in columns.items()})
    tables = [
        table.append_column("episode_index", [[index] * len(table)]) for index in range(episodes)
    ]
    files = {f"episode_{index:06d}": one for index, one in enumerate(tables)}
    (data := folder / "data/chunk-000").mkdir(parents=True)
    for name, one in (
        files if version == "v2.1" else {"file-000": pa.concat_tables(tables)}
    ).items():
        pq.write_table(one, data / f"{name}.parquet")
    features = {
        key: {
            "dtype": "float32",
            "shape": v.shape[1:] or [1],
            "names": names if v.ndim == 2 else None,
        }
        for key, v in columns.items()
    }
    info = {
        "codebase_version": version,
        "fps": fps,
        "total_episodes": episodes,
        "features": features,
    }
    (folder / "meta").mkdir()
    (folder / "meta/info.json").write_text(json.dumps(info))
    return folder


def _bag_messages(types, ros1, grippers, latency):
    """Each one's topic, arrival in seconds and contents. The robot's clock is 1000 s ahead."""

    def header(time, frame=""):
        stamp = types["builtin_interfaces/msg/Time"](*divmod(EPOCH + round(time * 1e9), 10**9))
        return types["std_msgs/msg/Header"](*([0] if ros1 else []), stamp, frame)

    def joint_state(time, names, values):
        arrays = np.array(values, float), np.zeros(0), np.zeros(0)
        message = types["sensor_msgs/msg/JointState"](header(time + 1000), names, *arrays)
        return "/robot/joint_states", time, message

    times = np.arange(4 * made.STEPS + 1) * made.TIMES[1] / 4
    hands, names = made.hands(times), np.ravel(JOINT_NAMES)
    order = names.argsort()
    for time, both, angles in zip(times, hands, made.joints(hands), strict=True):
        yield joint_state(time, ["head_pan", *names[order].tolist()], [0, *angles.ravel()[order]])
        for side, opening in zip(("left", "right"), 1 - both[:, 7], strict=True):
            if grippers == "fingers":
                finger = f"{side[0]}_gripper_l_finger_joint"
                yield joint_state(time, [finger], [opening * FINGER_TRAVEL])
            state = types[_GRIPPER_STATE](100 * opening if grippers == "state" else 0.0)
            yield f"/robot/end_effector/{side}_gripper/state", time, state
    view = made.view()
    packed = np.zeros((*view.points.shape[:2], 4), "<f4")
    packed[..., :3] = view.points @ OPTICAL_FROM_BODY
    packed.view(np.uint8)[..., 12:15] = view.colors[..., ::-1]
    names = ("x", "y", "z", "rgb")
    fields = [types["sensor_msgs/msg/PointField"](n, 4 * i, 7, 1) for i, n in enumerate(names)]
    (height, width, _), data = packed.shape, packed.view(np.uint8).ravel()
    for time in made.TIMES:
        layout = height, width, fields, False, 16, 16 * width, data, False
        cloud = types["sensor_msgs/msg/PointCloud2"](header(time, ZED_FRAME), *layout)
        yield CLOUD_TOPIC, time + latency, cloud


def write_bag(
    path,
    storage,
    grippers="fingers",
    without=None,
    latency=0.2,
    span=(0, np.inf),
    start=EPOCH,
    alter=None,
):
    """`storage` is ros1, sqlite3 or mcap. Only the `grippers` named tell when they close.

    It holds the messages that arrive within `span`, in seconds from `start`.
    `alter(types, messages)` gives other topics, arrivals and messages in their place.
    """
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    ros1 = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    store.register(get_types_from_msg("float32 position", _GRIPPER_STATE))
    if ros1:
        writer, serialize = rosbag1.Writer(path), store.serialize_ros1
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer, serialize = (
            rosbag2.Writer(path, version=9, storage_plugin=plugin),
            store.serialize_cdr,
        )
    messages = [m for m in _bag_messages(store.types, ros1, grippers, latency) if m[0] != without]
    messages = list(alter(store.types, messages)) if alter else messages
    with writer:
        kinds = {topic: message.__msgtype__ for topic, _, message in messages}
        links = {t: writer.add_connection(t, kind, typestore=store) for t, kind in kinds.items()}
        for topic, time, message in sorted(messages, key=lambda m: m[1]):
            if span[0] <= time < span[1]:
                data = serialize(message, kinds[topic])
                writer.write(links[topic], start + round(time * 1e9), data)
    return path
