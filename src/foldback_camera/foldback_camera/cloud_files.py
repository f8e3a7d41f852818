"""Clouds from PCD and PLY files.

Open3D reads them, but seldom raises: on a damaged file it prints a warning, or not even that,
and returns uninitialised memory. So the file is checked against its own header first.
"""

import contextlib
import io
import re
import warnings
from pathlib import Path

import numpy as np
import open3d as o3d

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited
from foldback_core.types import Cloud, CloudFrame, Points

MAX_BYTES = 512 * 1024**2
MAX_POINTS = 10_000_000
MAX_MEDIAN_RANGE = 20.0
"""The ZED 2 sees no farther, so a cloud that is mostly beyond this is not in metres."""

_HEADER_BYTES = 64 * 1024
_HEADERS = {
    "pcd": (rb"^POINTS\s+(\d{1,18})\b", rb"^DATA\s+(\w+).*\n", rb"^DATA\s+ascii"),
    "ply": (rb"^element\s+vertex\s+(\d{1,18})\b", rb"^end_header.*\n", rb"^format\s+ascii"),
}
"""Per format, the lines that count the points, end the header and announce text."""


def _damaged(path: Path, cause: str) -> FoldBackError:
    return bad_input(f"the cloud file {path} is damaged: {cause}")


def _check_text(path: Path, header: bytes, body: bytes, count: int) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = np.loadtxt(io.BytesIO(body), max_rows=count, ndmin=2, comments=None)
    except ValueError as error:
        raise _damaged(path, f"among its points, {str(error).split(';')[0]}") from None
    if len(rows) < count:
        raise _damaged(path, f"it holds {len(rows):,} of its {count:,} points")
    fields = re.search(rb"^FIELDS(.*)", header, re.MULTILINE)
    if rows.shape[1] < (needed := len(fields[1].split()) if fields else 3):
        raise _damaged(path, f"its points have {rows.shape[1]} of their {needed} columns")


def _check_contents(path: Path, kind: str) -> int:
    """The number of points that the header declares."""
    data = read_limited(path, MAX_BYTES, "cloud file")
    counted, end, text = (re.search(p, data[:_HEADER_BYTES], re.MULTILINE) for p in _HEADERS[kind])
    if counted is None or end is None:
        raise _damaged(path, f"it has no complete {kind.upper()} header")
    count = int(counted[1])
    if not 0 < count <= MAX_POINTS:
        raise bad_input(f"{path} declares {count:,} points; 1 to {MAX_POINTS:,} can be read")
    if text:
        _check_text(path, data[: end.end()], data[end.end() :], count)
    return count


def _check_units(path: Path, points: Points) -> None:
    finite = points[np.isfinite(points).all(axis=1)]
    if len(finite) == 0:
        raise bad_input(f"none of the {len(points):,} points of {path} is finite")
    distance = np.median(np.abs(finite).max(axis=1))
    if distance > MAX_MEDIAN_RANGE:
        raise bad_input(
            f"half of the points of {path} are {distance:,.0f} or more from the origin, "
            "so they are not in metres; the ZED SDK saves millimetres unless told otherwise"
        )


def _read(path: Path, kind: str) -> o3d.geometry.PointCloud:
    """An empty cloud if Open3D fails. Its older reader takes a binary PCD's doubles for zeros."""
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.suppress(RuntimeError):
        cloud = o3d.t.io.read_point_cloud(str(path), format=kind).to_legacy()
        if "failed" not in said.getvalue():
            return cloud
    return o3d.geometry.PointCloud()


def read_cloud(path: Path, frame: CloudFrame = "base") -> Cloud:
    """The unorganised cloud in a PCD or PLY file, whose points are metres in `frame`."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _HEADERS:
        raise bad_input(f"the cloud file {path} must end in .pcd or .ply")
    count = _check_contents(path, kind)
    cloud = _read(path, kind)
    if len(cloud.points) != count:
        raise _damaged(path, f"x, y and z of its {count:,} points cannot all be read")
    points = np.array(cloud.points)
    _check_units(path, points)
    if not cloud.has_colors():
        return Cloud(points, None, frame)
    return Cloud(points, np.rint(np.clip(cloud.colors, 0, 1) * 255).astype(np.uint8), frame)
