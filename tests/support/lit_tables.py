"""A towel of 0.35 by 0.55 m on a table, as a cloud that a test may light and clutter."""

import numpy as np

from foldback_camera.ingest import ingest
from foldback_camera.perception import perceive
from foldback_camera.segmentation.network import CLOTH
from foldback_core.cell import TABLE_Z, Cell
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud, RobotState

X, Y = np.mgrid[0.25:1.15:0.0045, -0.55:0.55:0.0045].reshape(2, -1)
GREY, BLUE, BLACK = (0.58, 0.58, 0.57), (0.15, 0.28, 0.63), (0.06, 0.06, 0.07)


def box(x, y, deep, wide):
    return (np.abs(X - x) < deep / 2) & (np.abs(Y - y) < wide / 2)


TOWEL = box(0.68, 0.0, 0.35, 0.55)


def table(*layers, light=1.0, lift=0.0):
    """Each layer is where it lies, its colour or None, and its thickness."""
    rng = np.random.default_rng(len(layers))
    colors, z = np.tile(GREY, (len(X), 1)), TABLE_Z + lift + rng.normal(0, 0.0015, len(X))
    for where, color, thickness in layers:
        z += where * thickness
        if color is not None:
            colors[where] = color
    colors = colors * light + rng.normal(0, 0.012, colors.shape)
    points = np.column_stack([X, Y, z]).astype(np.float32)
    return Cloud(points, (255 * colors.clip(0, 1)).astype(np.uint8), "base")


def garment_in(cloud, empty_table=None):
    """Which of the cloud's points are taken for the garment. All must be in the crop."""
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
    seen = perceive(cloud, Cell(), IngestSettings(), state, empty_table)
    assert len(seen.view.points) == len(cloud.points)
    on_garment = seen.cloth_cells.take(seen.labels.sources) == seen.garment
    return on_garment & (seen.labels.points == CLOTH)


def look(cloud, empty_table=None):
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
    return ingest(cloud, Cell(), IngestSettings(), state, empty_table=empty_table)
