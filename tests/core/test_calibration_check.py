from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_camera.ingest import ingest
from foldback_core.cell import CameraPose
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings, Task
from foldback_core.space.calibration_check import require_calibrated
from foldback_tools.trials.trial import fold_in
from support.simulated_views import Bench


def believing(cell, shift=(0, 0, 0), turn=(0, 0, 0), table=0.0):
    """The cell file of before the camera was moved, or the table raised."""
    turned = Rotation.from_rotvec(turn, degrees=True) * Rotation.from_quat(cell.camera.quaternion)
    position = tuple(np.add(cell.camera.position, shift))
    camera = CameraPose(position=position, quaternion=tuple(turned.as_quat()))
    lower = (0, 0, cell.table[2] - table)
    return cell.model_copy(update={"camera": camera, "table": lower})


def check(bench, cell):
    view = ingest(bench.world.capture(), cell, IngestSettings(), bench.executor.state())
    require_calibrated(view, cell)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "change",
    [
        {"table": 0.012},
        {"shift": (0, 0, 0.02)},
        {"shift": (0, 0.03, 0)},
        {"shift": (0.06, 0, 0)},
        {"shift": (0, 0.12, 0)},
        {"shift": (0, -0.08, 0)},
        {"turn": (1, 0, 0)},
    ],
)
def test_a_good_calibration_passes_and_a_moved_camera_or_table_does_not(seed, change):
    bench = Bench(seed=seed, depth="sharp")
    check(bench, bench.world.cell)
    with pytest.raises(FoldBackError, match="foldback calibrate") as refusal:
        check(bench, believing(bench.world.cell, **change))
    assert refusal.value.code == ErrorCode.NOT_CALIBRATED


def test_a_level_slide_of_two_centimetres_is_seldom_missed():
    refusals = 0
    for seed in range(12):
        bench = Bench(seed=seed)
        try:
            check(
                bench, believing(bench.world.cell, 0.02 * np.array([np.cos(seed), np.sin(seed), 0]))
            )
        except FoldBackError as error:
            refusals += error.code == ErrorCode.NOT_CALIBRATED
    assert refusals >= 11


def test_a_fold_is_refused_before_any_motion():
    world = Bench().world
    world.cell = believing(world.cell, shift=(0, 0, 0.02))
    trial = fold_in(world, Task(), paper_metrics=False)
    assert trial.outcome.code == ErrorCode.NOT_CALIBRATED
    assert world.joints == pytest.approx(world.cell.model.home)


@pytest.mark.parametrize("seed", range(641_040, 641_044))
def test_flying_pixels_in_a_cloud_that_is_no_image_are_not_taken_for_a_moved_camera(seed):
    bench = Bench(seed=seed, depth="blended")
    cloud, cell = bench.world.capture(), bench.world.cell
    valid = np.isfinite(cloud.points).all(axis=2)
    listed = replace(cloud, points=cloud.points[valid], colors=cloud.colors[valid])
    view = ingest(listed, cell, IngestSettings(), bench.executor.state())
    assert require_calibrated(view, cell).shift < 0.012
