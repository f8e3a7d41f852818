"""A small demonstration whose truth is known: a red square on a grey table, folded once."""

from functools import cache

import numpy as np

from foldback_core.cell import TABLE_Z, CameraPose, Cell
from foldback_core.robot.baxter import HOME
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.robot.kinematics import reaching_orientation, solve_path
from foldback_core.settings import IngestSettings
from foldback_core.types import STEP_SECONDS, Cloud
from foldback_learn.dataset import Dataset, DatasetInfo
from foldback_learn.video import encode_image
from foldback_tools.data.recordings import Recording, episode_of

CENTRE = np.array([0.7, 0.0])
STEPS = 26
TIMES = np.arange(STEPS + 1) * STEP_SECONDS
CLOSES, OPENS = (8, 9), 19
"""The rows of `TIMES` at which the left and the right gripper close, and both open."""


def hands(times=TIMES, pick_y=0.14, pick_z=TABLE_Z):
    """(N, 2, 8) at any times: down to the square's near edge, over to the far one, and up."""
    rows = np.asarray(times) / STEP_SECONDS
    knots = [0, 7, 10, 14, 18, 20, STEPS]
    x = np.interp(rows, knots, [0.56, 0.56, 0.56, 0.68, 0.82, 0.82, 0.7])
    z = np.interp(rows, knots, [0.1, pick_z, pick_z, 0.0, TABLE_Z, TABLE_Z, 0.1])
    found = np.empty((len(rows), 2, 8))
    for arm, y in enumerate((pick_y, -pick_y)):
        found[:, arm, :3] = np.column_stack([x, np.full_like(x, y), z])
        found[:, arm, 3:7] = reaching_orientation(arm, found[:, arm, :3]).as_quat()
        found[:, arm, 7] = (rows > CLOSES[arm] - 1e-6) & (rows < OPENS - 1e-6)
    return found


def joints(poses):
    return np.stack([solve_path(arm, poses[:, arm], HOME[arm])[0] for arm in (0, 1)], axis=1)


@cache
def view(width=160):
    """The organised cloud that Flat'n'Fold's front camera would give at this resolution."""
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(width * 9 // 16)), axis=2)
    full = (pixels + 0.5) * 1920 / width - 0.5
    rays = np.dstack([(full - (939.81, 549.652)) / (1070.1, 1070.4301), np.ones(full.shape[:2])])
    pose = camera_in_base(CameraPose(), "optical")
    depth = (TABLE_Z - pose[2, 3]) / (rays @ pose[2, :3])
    points = rays * np.where((depth > 0) & (depth < 3), depth, np.nan)[..., None]
    on_cloth = (np.abs(points @ pose[:2, :3].T + pose[:2, 3] - CENTRE) < 0.15).all(axis=2)
    colors = np.where(on_cloth[..., None], (200, 30, 30), (120, 120, 120)).astype(np.uint8)
    return Cloud(points.astype(np.float32), colors, "optical")


def recording(times=TIMES, **changes):
    values = {"hands": hands(times), "cloud_times": TIMES, "cloud": lambda _: view()}
    return Recording(times=times, **(values | changes))


@cache
def episode(points=256):
    return episode_of(recording(), Cell(), IngestSettings(points=points))


@cache
def filmed_episode():
    """With 30 images a second, each of them as bright as its number."""
    images = [(n / 30, encode_image(np.full((16, 24, 3), n, np.uint8))) for n in range(188)]
    return episode_of(recording(images=images), Cell(), IngestSettings(points=256))


def dataset(folder, episodes, points=256):
    info = DatasetInfo(garment="towel", source="made", ingest=IngestSettings(points=points))
    made = Dataset.create(folder, info)
    for name, one in episodes.items():
        made.add(name, one)
    return made


def assert_is_the_demonstration(found, within=1e-6):
    """The same poses and gripper changes at every step, and the square where it lies."""
    expected = hands()[1:]
    assert found.actions.shape == expected.shape
    np.testing.assert_allclose(found.actions[..., :3], expected[..., :3], atol=within)
    alike = np.abs((found.actions[..., 3:7] * expected[..., 3:7]).sum(axis=2))
    np.testing.assert_allclose(alike, 1, atol=within)
    np.testing.assert_array_equal(found.actions[..., 7], expected[..., 7])
    first = found.observations[0]
    cloth = first.garment_points[:, :2]
    np.testing.assert_allclose((cloth.min(axis=0) + cloth.max(axis=0)) / 2, CENTRE, atol=0.02)
    np.testing.assert_allclose(first.table_height(*CENTRE), TABLE_Z, atol=0.001)
