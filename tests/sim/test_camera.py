import numpy as np
import pytest

from foldback_camera.cropping import to_base
from foldback_core.cell import TABLE_Z
from foldback_core.robot.camera_frames import camera_in_base
from foldback_sim.cell.optics.camera import CAMERA_POSES
from foldback_sim.cell.optics.conditions import Conditions
from foldback_sim.cell.optics.render import look, pinhole_rays
from foldback_sim.cell.optics.shadows import Shadows
from foldback_sim.cell.scenery.parts import joined
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.masks import mask_figures

POSE = camera_in_base(CAMERA_POSES["wide"], "optical")
DIRECTIONS, RAYS = pinhole_rays(POSE, 160, 90, np.array([89, 89, 80, 45]))


@pytest.fixture(scope="module")
def world():
    return World(Scene(camera="wide"), bare=True, camera_width=448)


def test_the_wide_camera_sees_the_whole_folding_area(world):
    points = to_base(world.capture(), world.cell).points
    assert points.shape == (256, 448, 3)
    x, y, _ = points[np.abs(points[..., 2] - TABLE_Z) < 0.02].T
    counts = np.histogram2d(x, y, (34, 52), [(0.25, 1.1), (-0.65, 0.65)])[0]
    assert np.count_nonzero(counts == 0) <= 4  # Each finger may hide a square.


def test_shadows_exposure_and_waves_fill_their_ranges_and_keep_to_them(world):
    parts = world.room.parts(world.frames[0], None)
    nearness, shades, exposures, waves = look(parts, RAYS).nearness, [], [], []
    for rng in map(np.random.default_rng, range(20)):
        conditions = Conditions(DIRECTIONS, rng, calibrating=False)
        shades.append(Shadows(rng).shade(joined(parts), nearness, RAYS).max())
        exposures.append(abs(conditions.gains(rng).mean() - 1))
        waves.append(np.abs(conditions.depth_error(10.0, np.zeros(1))).max())
    for drawn, limit in ((shades, 0.35), (exposures, 0.3), (waves, 0.01)):
        assert 0.8 * limit < max(drawn) < 1.001 * limit


def test_the_garment_is_found_in_that_light():
    figures = mask_figures(3, Scene())
    assert figures["median_iou"] > 0.97 and figures["false_refusals"] == 0


def test_the_advised_pose_sees_the_workspaces_floor_and_most_of_the_space_above_it():
    world = World(Scene(camera="wide"), bare=True)
    box = world.cell.limits.workspace
    axes = map(np.linspace, (*box.low[:2], TABLE_Z), box.high)
    optical = (np.stack(np.meshgrid(*axes), -1) - POSE[:3, 3]) @ POSE[:3, :3]
    pixels = optical[..., :2] / optical[..., 2:] * world.intrinsics[:2] + world.intrinsics[2:]
    seen = ((pixels > 0) & (pixels < world.image_size)).all(axis=-1)
    assert seen[..., 0].all() and seen.mean() > 0.9
