"""Filling a data set from a source, an episode at a time.

The format is recognised from the files, up to three folders down: Flat'n'Fold by a folder with
`processed_output_zed.csv` or `bag_images/`; a bag by a `.bag`, `.db3` or `.mcap` file, which may
also end in `.zstd`, or by a rosbag2 folder; DP3 by a zarr group of version 2 or 3; and LeRobot v2.1
or v3.0 by `meta/info.json`.

Poses are resampled to steps of 0.24 s. Each change of a gripper replaces the nearest step and keeps
its pose, so no pick is lost or moved. Clouds are ingested as in a fold: at the start, at both ends
of each key action's window, between windows, and at the end. A step that has no cloud within 0.5 s
gets none.

An episode is skipped if a file is damaged, if it has no pick, if it has no pose for over 3 s, or if
its left hand stays to the right of its right hand. It gets a note if its clouds have no colour, or
if it begins or ends with a closed gripper, and so may be only part of a demonstration.

These inputs are the largest that are taken:

- A source may have 100,000 episodes among 200,000 files and folders, and an episode 5,000 steps.
- A table of poses may have 16 MiB, and an image 64 MiB and 4,096 pixels a side.
- A bag may have 2,000,000 messages on the topics that are read.
- A DP3 or LeRobot set may have 2 GiB in an episode or a zarr chunk, and 10,000,000 frames in a
  Parquet file.
"""

import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.settings import IngestSettings
from foldback_core.types import GRIPPER
from foldback_learn.dataset import Dataset, DatasetInfo
from foldback_tools.data.exchange import bags, dp3, flatnfold
from foldback_tools.data.exchange.discovery import discover
from foldback_tools.data.exchange.lerobot import reading as lerobot_reading
from foldback_tools.data.exchange.source import Request, Source, reading

_READERS: dict[str, Callable[[list[Path], Request], Source]] = {
    "flatnfold": flatnfold.open_source,
    "bags": bags.open_source,
    "dp3": dp3.open_source,
    "lerobot": lerobot_reading.open_source,
}


def _info(kind: str, request: Request, exported: DatasetInfo | None) -> DatasetInfo:
    """It names the source and sums up the flags, so that only the same import can go on with it."""
    flags = (
        request.cell,
        request.frame,
        request.fps,
        request.invert_grippers,
        request.keep_unfolding,
        *(request.gripper_range or ()),
    )
    origin = f"{kind} {request.root}, flags {zlib.crc32(repr(flags).encode()):08x}"
    values = {
        "garment": request.garment,
        "ingest": exported.ingest if exported else IngestSettings(),
        "source": f"{exported.source}, by way of {origin}" if exported else origin,
    }
    return DatasetInfo.parse(values, "bad flag")


def import_source(request: Request, out: Path) -> dict[str, Any]:
    """Add to `out` the episodes that it lacks. It is not created until one has been read."""
    kind, paths = discover(request.root)
    source = _READERS[kind](paths, request)
    info = _info(kind, request, source.exported)
    had = set(Dataset.create(out, info).names()) if (out / info.FILE).exists() else set()
    if shared := [n for n, uses in Counter(n for n, _ in source.episodes).items() if uses > 1]:
        raise bad_input(f"two episodes would both be named {shared[0]}; rename one")
    if source.exported and (was := source.exported.garment) not in ("", request.garment):
        request.note(f"it was exported from a data set of {was}, not of {request.garment}")
    added, skipped = 0, []
    for name, read in tqdm(source.episodes, "importing", disable=None):
        if name in had:
            continue
        try:
            with reading("it"):
                episode = read()
        except FoldBackError as error:
            skipped.append({"episode": name, "cause": error.message})
            continue
        if episode.actions[[0, -1], :, GRIPPER].any():
            request.note(f"{name} begins or ends with a closed gripper, so part may be missing")
        Dataset.create(out, info).add(name, episode)
        added += 1
    if not added and not had:
        first = {row["cause"]: row["episode"] for row in reversed(skipped[:3])}
        causes = "; ".join(f"{name}: {cause}" for cause, name in reversed(first.items()))
        raise bad_input(f"no episode of {len(skipped)} could be imported. {causes}")
    return {
        "format": kind,
        "episodes": len(had) + added,
        "added": added,
        "skipped": skipped,
        "notes": [*source.notes, *request.notes],
    }
