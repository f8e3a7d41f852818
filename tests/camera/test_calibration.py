import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_camera.calibration import procedure, steps
from foldback_camera.calibration.procedure import calibrate_cell, observe, record_table
from foldback_camera.calibration.registration import register
from foldback_core.cell import TABLE_Z, CameraPose, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.space.calibration_check import require_calibrated
from foldback_core.space.surface_fit import nearest_surface
from foldback_sim.scene import Scene
from foldback_tools.cell.simulated_operator import SimulatedOperator
from support.vendor import vendor_file


def looking_from(position, roll):
    forward = np.subtract((0.68, 0, 0), position)
    turn = Rotation.align_vectors([forward, (0, 0, -1)], [(0, 0, 1), (0, 1, 0)], [np.inf, 1])[0]
    quaternion = (turn * Rotation.from_euler("z", roll, degrees=True)).as_quat()
    return CameraPose(position=position, quaternion=tuple(quaternion))


def assert_accurate(operator, found):
    distance, degrees = operator.error_of(found)
    assert distance < 0.005
    assert degrees < 0.5


def pose_of(found):
    return CameraPose(position=tuple(found.position), quaternion=tuple(found.rotation.as_quat()))


def shifted(view, shifts):
    """As if the encoders put each arm elsewhere."""
    poses = view.poses.copy()
    poses[:, :3, 3] += shifts[view.body.arm]
    return replace(view, poses=poses)


def refusal(action):
    with pytest.raises(FoldBackError) as raised:
        action()
    assert raised.value.code == ErrorCode.NOT_CALIBRATED
    return raised.value.message


@pytest.fixture(scope="module")
def recorded():
    """An operator, and the views that they gave."""
    operator = SimulatedOperator(Scene(seed=1, depth="sharp"))
    station = operator.station()
    return operator, procedure._views(station, station.cloud(), Cell())


def test_a_camera_far_from_the_old_calibration_is_found_despite_the_operators_slips():
    operator = SimulatedOperator(
        Scene(seed=2, depth="sharp"), looking_from((1.1, 0.85, 0.6), roll=180)
    )
    asked = []

    def ask(step):
        asked.append(step.text)
        if step != steps.TOUCH[0]:  # The first time, the hand is left in the air.
            operator.ask(step)

    found = calibrate_cell(replace(operator.station(), ask=ask), Cell())
    assert_accurate(operator, found.cell.camera)
    assert found.cell.floor_z == pytest.approx(operator.world.cell.floor_z, abs=0.001)
    assert np.dot(found.cell.table, (0.7, 0, 1)) == pytest.approx(TABLE_Z, abs=0.005)
    assert "cm above the table that the camera sees" in asked[-2]


def test_the_vendors_shapes_and_flying_pixels_do_not_shift_the_camera():
    meshes = str(vendor_file("meshed/baxter.urdf"))
    operator = SimulatedOperator(Scene(seed=3, arm_meshes=meshes, depth="blended"))
    assert_accurate(operator, calibrate_cell(operator.station(), Cell()).cell.camera)


def without_frames(operator, view, frames):
    true = operator.world.camera_pose
    placed = Rotation.from_quat(true.quaternion).apply(view.points) + true.position
    seen = view.body.frame[nearest_surface(placed, view.body, view.poses).piece]
    return replace(view, points=view.points[~np.isin(seen, frames)])


def test_hands_that_give_no_depth_are_placed_by_their_wrists(recorded):
    operator, views = recorded
    assert_accurate(operator, pose_of(register([without_frames(operator, v, 7) for v in views])))


def test_too_little_depth_to_be_sure_is_refused(recorded):
    sparse = [replace(view, points=view.points[:170]) for view in recorded[1]]
    assert "uncertain by" in refusal(lambda: register(sparse))


def test_a_bystander_and_a_stale_view_are_outvoted(recorded):
    operator, views = recorded
    rng = np.random.default_rng(0)

    def with_bystander(view):
        body = rng.normal(
            rng.uniform((-0.2, 0.4, 1.0), (0.2, 0.5, 1.3)), 0.1, (len(view.points) // 3, 3)
        )
        return replace(view, points=rng.permutation(np.vstack([view.points, body])))

    views = [shifted(views[0], np.full((2, 3), 0.015)), *views[1:]]
    found = register([with_bystander(view) for view in views])
    assert_accurate(operator, pose_of(found))
    assert found.residual < 0.005


def test_views_that_do_not_pin_the_camera_down_are_refused(recorded):
    _, views = recorded
    assert "8 are needed" in refusal(lambda: register(views[:3]))
    assert "of a line" in refusal(lambda: register([views[9]] * 5))
    assert "only 0 views" in refusal(
        lambda: register([replace(v, points=v.points[:9]) for v in views])
    )


def test_arms_whose_encoders_disagree_with_the_camera_are_refused(recorded):
    rng = np.random.default_rng(0)
    views = [shifted(view, rng.normal(0, 0.012, (2, 3))) for view in recorded[1]]
    assert "mm RMS" in refusal(lambda: register(views))


def test_an_arm_that_keeps_moving_ends_the_calibration():
    station, readings = (
        SimulatedOperator(Scene(seed=0, depth="sharp")).station(),
        iter(np.arange(99) / 100),
    )
    cloud = station.cloud()
    moving = replace(station, joints=lambda: station.joints() + next(readings), cloud=lambda: cloud)
    assert "turned 0.010 rad" in refusal(lambda: calibrate_cell(moving, Cell()))


def test_a_camera_that_was_bumped_is_noticed():
    operator = SimulatedOperator(Scene(seed=4, depth="sharp"))
    operator.ask(steps.SHOW[9])
    station, cell = operator.station(), operator.world.cell

    def drift(shift):
        position = tuple(np.add(cell.camera.position, shift))
        stale = Cell(camera=CameraPose(position=position, quaternion=cell.camera.quaternion))
        return require_calibrated(observe(station.cloud(), station.joints(), stale), stale)

    rise, _, shift = drift((0, 0, 0))
    assert abs(rise) < 0.004 and shift < 0.008
    assert re.search(r"the table (1[89]|2[012]) mm above", refusal(lambda: drift((0, 0, 0.02))))
    assert re.search(r"the hands (2\d|30) mm", refusal(lambda: drift((0, 0.025, 0))))
    assert drift((0.25, 0, 0)).shift is None
    assert record_table(station, cell).cell == cell
    assert "has moved" in refusal(
        lambda: record_table(station, Cell(camera=cell.camera, table=(0, 0, -0.17)))
    )
