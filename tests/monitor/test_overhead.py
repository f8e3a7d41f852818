from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import Observation, RobotState
from foldback_monitor.overhead import shows_cloth_from_above
from foldback_sim.cell.camera import CAMERA_POSES


def view(x, y, camera, below=0.005):
    """A hand lifted by 7 cm, with four points of cloth that far below its fingertips."""
    tip = np.array([[x, y, TABLE_Z + 0.07]])
    hand = np.hstack([tip, reaching_orientation(0, tip).as_quat(), [[1]]])
    cloth = np.tile(tip + np.array([0, 0.02, -below]), (4, 1))
    state = RobotState(0.0, np.zeros((2, 7)), np.vstack([hand, hand]))
    table, eye = np.array([0, 0, TABLE_Z]), np.array(CAMERA_POSES[camera].position)
    return Observation(0.0, state, cloth, np.ones(4, bool), table, cloth, cloth[:0], eye)


def test_from_above_a_little_cloth_at_the_fingertips_counts_and_none_on_the_table():
    held = view(0.8, 0.1, "overhead")
    assert shows_cloth_from_above(held, 0)
    assert not shows_cloth_from_above(replace(held, dense=held.dense[:2]), 0)
    assert not shows_cloth_from_above(view(0.8, 0.1, "overhead", below=0.045), 0)


@pytest.mark.parametrize("camera", ["wide", "usual", "moved"])
def test_a_camera_in_front_is_left_to_the_classifier(camera):
    places = [(x, y) for x in np.linspace(0.25, 1.1, 9) for y in np.linspace(-0.65, 0.65, 9)]
    assert not any(shows_cloth_from_above(view(x, y, camera), 0) for x, y in places)
