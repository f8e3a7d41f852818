"""Flat'n'Fold's one real depth frame of the Baxter cell, as a colourless PCD in `base`."""

from pathlib import Path

import numpy as np
import open3d as o3d
import pytest
from PIL import Image

from foldback_core.cell import CameraPose
from foldback_core.robot.camera_frames import camera_in_base

DEPTH_FRAME = Path(__file__).parents[3] / "shared/data/flatnfold/front_depth_8bit.png"
FX, FY, CX, CY = 1070.1, 1070.4301, 939.81, 549.652


def real_points():
    """(N, 3) in the optical frame. Skips the test where the frame is absent."""
    if not DEPTH_FRAME.exists():
        pytest.skip(f"Flat'n'Fold's depth frame is not at {DEPTH_FRAME}")
    depth = np.asarray(Image.open(DEPTH_FRAME).convert("L")) * (4 / 255)
    rows, columns = np.nonzero(depth)
    z = depth[rows, columns]
    return np.column_stack([(columns - CX) * z / FX, (rows - CY) * z / FY, z])


def write_real_frame(path):
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(real_points()))
    o3d.io.write_point_cloud(str(path), cloud.transform(camera_in_base(CameraPose(), "optical")))
    return path
