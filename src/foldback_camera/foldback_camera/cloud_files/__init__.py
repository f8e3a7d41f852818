"""Clouds from PCD and PLY files.

The headers are parsed here and the numbers by NumPy. Open3D's readers corrupt the heap on PCL's
padded files, plyfile is under the GPL, and pypcd4 refuses headers and spacing that PCL accepts.

A file must be in metres, and within 512 MiB and 10 million points. In the optical frame, a file
whose z runs backward, as the RealSense Viewer saves it, is turned.
"""

import codecs
import io
from pathlib import Path

import numpy as np

from foldback_camera.cloud_files import pcd, ply
from foldback_camera.cloud_files.colors import colors_of
from foldback_camera.cloud_files.records import MAX_POINTS, Columns
from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited
from foldback_core.types import Cloud, CloudFrame, Points

__all__ = ["MAX_BYTES", "MAX_MEDIAN_RANGE", "MAX_POINTS", "read_cloud"]

MAX_BYTES = 512 * 1024**2
MAX_MEDIAN_RANGE = 20.0
"""The ZED 2 sees no farther, so a cloud that is mostly beyond this is not in metres."""

_MOST_CENTIMETRES = 300  # the median range of a cloud of a table, were it in centimetres
_BEHIND = 100  # points with a negative z to each with a positive one, in a file that is flipped
_NO_READING = 1e9
"""Some cameras mark a missing point with a huge number instead of NaN."""
_READERS = {".pcd": pcd.read, ".ply": lambda file: (ply.read(file), 1)}


def _points_of(columns: Columns) -> Points:
    """Every invalid point becomes NaN."""
    if missing := [axis for axis in "xyz" if axis not in columns]:
        raise ValueError(f"its points have no {' or '.join(missing)}")
    points = np.column_stack([columns[axis] for axis in "xyz"]).astype(float)
    points[~(np.abs(points) < _NO_READING).all(axis=1)] = np.nan
    return points


def _check_units(path: Path, points: Points) -> None:
    """A point at the origin is a camera's mark for no reading, in any unit."""
    ranges = np.abs(points).max(axis=1)
    if not (ranges := ranges[ranges > 0]).size:
        raise bad_input(f"none of the {len(points):,} points of {path} is finite and not zero")
    if (distance := np.median(ranges)) > MAX_MEDIAN_RANGE:
        unit = "millimetres" if distance > _MOST_CENTIMETRES else "centimetres"
        raise bad_input(
            f"half of the points of {path} are {distance:,.0f} or more from the origin, so they "
            f"are not in metres but in {unit}; the ZED SDK saves millimetres unless told otherwise"
        )


def _facing_forward(points: Points) -> Points:
    """The RealSense Viewer saves with y up and z backward, and no camera sees behind itself."""
    depths = points[:, 2]
    return points * (1, -1, -1) if (depths < 0).sum() > _BEHIND * (depths > 0).sum() else points


def read_cloud(path: Path, frame: CloudFrame = "base") -> Cloud:
    """The cloud in a PCD or PLY file, whose points are metres in `frame`."""
    if (read := _READERS.get(path.suffix.lower())) is None:
        raise bad_input(f"the cloud file {path} must end in .pcd or .ply")
    data = read_limited(path, MAX_BYTES, "cloud file").removeprefix(codecs.BOM_UTF8)
    try:
        with np.errstate(all="ignore"):
            columns, rows = read(io.BytesIO(data))
            points = _points_of(columns)
            colors = colors_of(columns, np.isfinite(points[:, 0]))
    except ValueError as error:
        raise bad_input(f"the cloud file {path} is damaged: {error}") from None
    except FoldBackError as error:
        raise bad_input(f"cannot read the cloud file {path}: {error}") from None
    _check_units(path, points)
    points = _facing_forward(points) if frame == "optical" else points
    shape = (rows, -1, 3) if rows > 1 else (-1, 3)
    return Cloud(points.reshape(shape), None if colors is None else colors.reshape(shape), frame)
