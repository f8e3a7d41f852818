"""The cell file, which is YAML, and the cloud of the empty table that is kept beside it.

The file has `version: 1` and the settings of `Cell`, in metres in `base`. It must give `camera`,
which is the pose of the optical frame, `table` and `floor_z`, and for Baxter `fingertip_offset`.
The convex hull of `edges` counts as the table, and `aside` must be 0.1 m inside it. Calibrating
again keeps `robot`, `limits`, `aside` and `laundry`, but not the file's comments.

A setting that is mistyped, missing, repeated or out of range is refused by name. So is a floor over
4 cm from the table, a camera under the table, and a workspace that leaves out the floors or has a
bound beyond 3 m. The file may have up to 64 KiB, with any line ending or a byte-order mark.

The empty table of `cell.yaml` is `cell.empty-table.npz`, with the arrays `version`, `frame`,
`points` and `colors`. Ingest works without it, but may then take marks on the table for cloth.
"""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import numpy as np
import yaml

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.cell_checks import check_aside, check_heights, check_workspace
from foldback_core.formats.files import read_limited, user_path, write_atomically
from foldback_core.formats.yaml_files import as_text, read_yaml
from foldback_core.robot.settings import SHIPPED_ROBOTS
from foldback_core.settings import Settings
from foldback_core.types import Cloud, CloudFrame

VERSION = 1
MAX_CELL_BYTES = 64 * 1024
MAX_EMPTY_TABLE_BYTES = 256 * 1024**2

# The defaults of these describe the simulated cell, so a file may not leave them out.
_MEASURED = ("camera.position", "camera.quaternion", "table", "floor_z", "fingertip_offset")
_NOTHING = ("", "~", "null")
_HEADING = "# A FoldBack cell. Metres in Baxter's base frame; quaternions are xyzw.\n"


def _without_empty_groups(values: dict[str, Any], settings: type[Settings]) -> dict[str, Any]:
    """A group whose lines are all commented out is a group that was left out."""
    kept = dict(values)
    for name, value in values.items():
        group = getattr(settings.model_fields.get(name), "annotation", None)
        if isinstance(group, type) and issubclass(group, Settings):
            if isinstance(value, dict):
                kept[name] = _without_empty_groups(value, group)
            elif value in _NOTHING:
                del kept[name]
    return kept


def _read_yaml(path: Path) -> dict[str, Any]:
    values = read_yaml(path, MAX_CELL_BYTES, "cell file", as_text)
    if not isinstance(values, dict):
        raise bad_input(f"{path} holds no settings; `foldback calibrate` writes a cell file")
    return _without_empty_groups(values, Cell)


def _is_set(values: dict[str, Any], name: str) -> bool:
    group, _, rest = name.partition(".")
    return group in values and (not rest or _is_set(values[group], rest))


def load_cell(path: Path, measured: bool = True) -> Cell:
    """Read a cell file, refusing a mistyped, missing, repeated or out-of-range setting by name.

    Unless it must be `measured`, a file that has a robot may lack what a calibration writes.
    """
    values = _read_yaml(path)
    version = values.pop("version", "missing")
    if version != str(VERSION):
        found = version if isinstance(version, str) else "not a number"
        raise bad_input(f"{path}: version is {found}, and this FoldBack reads version {VERSION}")
    if isinstance(robot := values.get("robot"), dict) and isinstance(robot.get("urdf"), str):
        robot["urdf"] = path.absolute().parent / user_path(robot["urdf"])
    cell = Cell.parse(values, str(path))
    needed = _MEASURED[:-1] if cell.controlled else _MEASURED
    missing = [name for name in needed if not _is_set(values, name)]
    if missing and (measured or "robot" not in values):
        raise bad_input(f"{path}: missing {', '.join(missing)}; run `foldback calibrate`")
    try:
        check_workspace(cell)
        if measured:
            check_heights(cell)
            check_aside(cell)
        if cell.robot:
            from foldback_core.robot.motion import check_home  # Its compiler is slow to import.

            check_home(cell)
    except FoldBackError as error:
        raise bad_input(f"{path}: {error}") from None
    return cell


def cell_of_robot(robot: str) -> Cell:
    """An uncalibrated cell with a shipped robot, or with a file's robot, limits and laundry."""
    if robot in SHIPPED_ROBOTS:
        return Cell.parse({"robot": robot})
    if not (path := user_path(robot)).exists():
        raise bad_input(
            f"the robot {robot} is no cell file, and none of {', '.join(SHIPPED_ROBOTS)}"
        )
    cell = load_cell(path, measured=False)
    return Cell(robot=cell.robot, limits=cell.limits, laundry=cell.laundry)


def save_cell(cell: Cell, path: Path) -> None:
    """Write every setting of `cell`."""
    values = {"version": VERSION, **cell.model_dump(mode="json")}
    if isinstance(robot := values.get("robot"), dict) and "urdf" in robot:
        with suppress(ValueError):  # A URDF beside the file moves with it.
            robot["urdf"] = str(Path(robot["urdf"]).relative_to(path.absolute().parent))
    heading = _HEADING.replace("Baxter's", "the") if cell.controlled else _HEADING
    text = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=200)
    write_atomically(path, (heading + text).encode())


def empty_table_path(cell_path: Path) -> Path:
    """Where the empty table of a cell file is kept: `cell.yaml` has `cell.empty-table.npz`."""
    return cell_path.with_suffix(".empty-table.npz")


def save_empty_table(cloud: Cloud, cell_path: Path) -> None:
    """Keep a cloud of the bare table beside a cell file."""
    arrays: dict[str, Any] = {"points": cloud.points.astype(np.float32), "frame": cloud.frame}
    if cloud.colors is not None:
        arrays["colors"] = cloud.colors
    buffer = io.BytesIO()
    np.savez_compressed(buffer, version=VERSION, **arrays)
    write_atomically(empty_table_path(cell_path), buffer.getvalue())


def _stored_cloud(stored: Any) -> Cloud:
    if stored["version"] != VERSION:
        raise ValueError(f"version {stored['version']}, where this FoldBack reads {VERSION}")
    cloud = Cloud(stored["points"], stored.get("colors"), stored["frame"].item())
    colors_fit = cloud.colors is None or cloud.colors.shape == cloud.points.shape
    points_fit = cloud.points.shape[1:][-1:] == (3,) and cloud.points.dtype.kind == "f"
    if not (points_fit and colors_fit and cloud.frame in get_args(CloudFrame)):
        raise ValueError("it holds no cloud")
    return cloud


def load_empty_table(cell_path: Path) -> Cloud | None:
    """The bare table kept beside a cell file, if there is one."""
    path = empty_table_path(cell_path)
    if not path.exists():
        return None
    data = read_limited(path, MAX_EMPTY_TABLE_BYTES, "empty-table reference")
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as stored:
            return _stored_cloud(stored)
    except Exception as error:  # On damaged files, zipfile and NumPy raise all kinds.
        raise bad_input(
            f"the empty-table reference {path} is unusable ({error}); "
            "record it again with `foldback calibrate --table-only`"
        ) from None
