"""Flat'n'Fold's robot demonstrations: a folder each, with a table of poses and PNG images.

A folder has `processed_output_zed.csv`, and `bag_images/{depth,rgb}/TIME.png`. The columns are:

- `time`, in whole nanoseconds on the clock of the images' names. A spreadsheet that rounds it to
  `1.72227E+18` ruins the table, and the message says so.
- `left_pos` and `right_pos`, as `{'x': .., 'y': .., 'z': ..}` in metres in `base`.
- `left_ori` and `right_ori`, the same with `'w'`, as a quaternion.
- `left_gripper` and `right_gripper`, where 1 is closed.

Cells are parsed as literals, and never evaluated. A pose that is `nan` or empty is interpolated,
and a gripper with no value stays as it was. The file must be UTF-8. It may be separated by commas,
semicolons or tabs, and may have decimal commas, a byte-order mark, any line ending or letter case,
blank rows, title rows and other columns.

Depth images are 16-bit PNG or TIFF files in millimetres from the front camera, at 1920x1080 or
resized from that. Colour images may also be JPEG, BMP or WebP files, in a folder that may also be
named `color` or `colour`. Letter case does not matter. An episode with no colour imports, but flat
cloth is then hard to find. The table has no joint angles, so the arms are removed from a cloud
where inverse kinematics puts them: a real elbow that was elsewhere stays in the cloud.

The demonstrations begin by unfolding the garment in the air. So an episode starts when both hands
are first empty after the last pick that is 15 cm or more above the table. Any later smoothing on
the table stays in it. `--keep-unfolding` keeps everything.

A folder whose name mentions another garment than `--garment` is left out, with a note. The name may
use our categories, a usual word such as `trousers`, or Flat'n'Fold's: `pant` for `pants`,
`sstshirt` for `tshirt`, `ssshirt` for `shirt`, `lstshirt` for `long-tshirt`, and `lsshirt` for
`long-shirt`. `napkin`, `towel` and `sweater` are the same in both.
"""

import re
from functools import partial
from pathlib import Path

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.types import ARM_NAMES, ARMS, GRIPPER, POSE, POSITION, Array
from foldback_learn.dataset import Episode
from foldback_tools.data.exchange.depth_images import read_depth_cloud
from foldback_tools.data.exchange.pose_table import read_pose_table
from foldback_tools.data.exchange.source import Request, Source
from foldback_tools.data.recordings import (
    BEYOND_REACH,
    IN_THE_AIR,
    Recording,
    check_hands,
    check_times,
    hands_between,
)

_TABLE, _IMAGES = "processed_output_zed.csv", "bag_images"
_COLOR_FOLDERS = ("rgb", "color", "colour")
_DEPTH_SUFFIXES = (".png", ".tif", ".tiff")
_COLOR_SUFFIXES = (*_DEPTH_SUFFIXES, ".jpg", ".jpeg", ".bmp", ".webp")
_GARMENTS = {
    word: garment
    for garment, words in {
        "napkin": "napkin",
        "towel": "towel",
        "pants": "pant trouser shorts jeans",
        "tshirt": "sstshirt tshirt shortsleevetshirt",
        "shirt": "ssshirt shirt shortsleeveshirt",
        "long-tshirt": "lstshirt longtshirt longsleevetshirt",
        "long-shirt": "lsshirt longshirt longsleeveshirt",
        "sweater": "sweater",
    }.items()
    for word in words.split()
}
"""By Flat'n'Fold's categories, our own and other usual words. A plural counts too."""


def _children(folder: Path, *names: str) -> list[Path]:
    """Those with one of these names, in any letter case."""
    return sorted(path for path in folder.glob("*") if path.name.lower() in names)


def is_demonstration(folder: Path) -> bool:
    return bool(_children(folder, _TABLE, _IMAGES))


def _garment_of(folder: Path, asked: str) -> str:
    """The first that the folder's name mentions, or else the one that was asked for."""
    own, words = re.sub("[^a-z]", "", asked.lower()), re.findall("[a-z]+", folder.name.lower())
    known = _GARMENTS if asked in _GARMENTS.values() else _GARMENTS | {own: asked}
    phrases = (
        "".join(words[start:stop]).removesuffix(plural)
        for start in range(len(words))
        for stop in range(len(words), start, -1)
        for plural in ("", "s")
    )
    return next((known[phrase] for phrase in phrases if phrase in known), asked)


def open_source(folders: list[Path], request: Request) -> Source:
    """The demonstrations, less those whose folder's name says that they fold another garment."""
    garments = [_garment_of(folder, request.garment) for folder in folders]
    wanted = [f for f, garment in zip(folders, garments, strict=True) if garment == request.garment]
    others = ", ".join(sorted(set(garments) - {request.garment}))
    notes = [f"left out {len(folders) - len(wanted)} demonstrations of {others}"] if others else []
    if not wanted:
        raise bad_input(
            f"{notes[0]}, so {request.root} has no {request.garment}; "
            f"choose --garment from {others}, or rename the folders"
        )
    return Source([(request.name_of(f), partial(_episode, f, request)) for f in wanted], notes)


def _episode(folder: Path, request: Request) -> Episode:
    if not (tables := _children(folder, _TABLE)):
        raise bad_input(f"it has no {_TABLE}")
    stamps, hands = _filled(*read_pose_table(tables[0]))
    first = 0 if request.keep_unfolding else _unfolded(hands, request.cell)
    stamps, hands = stamps[first:], hands[first:]
    images = _images(folder, stamps)
    seconds = (np.array([stamp for stamp, _, _ in images]) - stamps[0]) / 1e9
    recording = Recording(
        times=(stamps - stamps[0]) / 1e9,
        hands=hands,
        cloud_times=seconds,
        cloud=lambda index: read_depth_cloud(*images[index][1:], seconds[index]),
    )
    return request.episode(recording)


def _filled(stamps: Array, hands: Array) -> tuple[Array, Array]:
    """Without NaN: a pose is interpolated, and a gripper stays as it was, so no change is lost."""
    known = np.isfinite(hands[..., POSE].sum(axis=2))
    both = np.flatnonzero(known.all(axis=1))
    if len(both) < 2:
        raise bad_input(f"{len(both)} of its {len(hands)} rows have a pose for both hands")
    seconds, filled = (stamps - stamps[0]) / 1e9, np.empty_like(hands)
    for arm in ARMS:
        times, poses = seconds[known[:, arm]], np.nan_to_num(hands[known[:, arm]][:, [arm, arm]])
        check_times(times)
        check_hands(poses)
        filled[:, arm] = hands_between(poses, np.interp(seconds, times, range(len(times))))[:, 0]
        if not (told := np.isfinite(hands[:, arm, GRIPPER])).any():
            raise bad_input(f"no row has a value for the {ARM_NAMES[arm]} gripper")
        latest = np.maximum.accumulate(np.where(told, np.arange(len(told)), 0))
        filled[:, arm, GRIPPER] = hands[latest, arm, GRIPPER] >= 0.5
    return stamps[both[0] : both[-1] + 1], filled[both[0] : both[-1] + 1]


def _unfolded(hands: Array, cell: Cell) -> int:
    """The first row at which both hands are empty after the last pick in the air."""
    closed = hands[..., GRIPPER]
    heights = hands[..., 2] - hands[..., :2] @ cell.table[:2] - cell.table[2]
    airborne, _ = np.nonzero((np.diff(closed, axis=0, prepend=0) > 0) & (heights >= IN_THE_AIR))
    if not len(airborne) or np.abs(hands[..., POSITION]).max() > BEYOND_REACH:
        return 0
    holding = closed.max(axis=1) > 0
    first = airborne[-1] + int(np.argmin(holding[airborne[-1] :]))
    if holding[first] or not holding[first:].any():
        raise bad_input(
            f"nothing is folded after its last pick in the air ({IN_THE_AIR} m or more above the "
            "table); --keep-unfolding imports it whole"
        )
    return int(first)


def _files(folder: Path, *kinds: str) -> list[Path]:
    folders = (sub for images in _children(folder, _IMAGES) for sub in _children(images, *kinds))
    return sorted(path for sub in folders for path in sub.glob("[!.]*"))


def _by_stamp(paths: list[Path], suffixes: tuple[str, ...]) -> dict[int, Path]:
    return {int(p.stem): p for p in paths if p.suffix.lower() in suffixes and p.stem.isdecimal()}


def _images(folder: Path, stamps: Array) -> list[tuple[int, Path, Path | None]]:
    """The stamp, depth and colour of each frame within a second of the poses."""
    depths = _by_stamp(_files(folder, "depth"), _DEPTH_SUFFIXES)
    colors = _by_stamp(color_files := _files(folder, *_COLOR_FOLDERS), _COLOR_SUFFIXES)
    if color_files and not colors:
        raise bad_input(
            f"its colour images, such as {color_files[0].name}, are not named TIME "
            f"with one of {', '.join(_COLOR_SUFFIXES)}"
        )
    if not depths:
        raise bad_input(f"it has no {_IMAGES}/depth/TIME.png")
    whole = depths.keys() & colors.keys() if colors else depths.keys()
    if not whole:
        raise bad_input(f"no image in {_IMAGES}/rgb has the name of one in {_IMAGES}/depth")
    first, last = int(stamps[0]), int(stamps[-1])
    if not (near := sorted(stamp for stamp in whole if first - 10**9 <= stamp <= last + 10**9)):
        raise bad_input(
            f"its poses are timed {first} to {last}, and its images {min(whole)} to {max(whole)}; "
            "both must be nanoseconds on one clock"
        )
    return [(stamp, depths[stamp], colors.get(stamp)) for stamp in near]
