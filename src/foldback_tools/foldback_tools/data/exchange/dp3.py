"""DP3's zarr: every episode's frames end to end under `data`, and `meta/episode_ends`.

DP3's own training has not been run on an export, though its zarr 2.12 reads one. Set its
`shape_meta` to 16 values of state and of action, and to the shape of the clouds.
"""

import math
import warnings
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_core.types import STEP_SECONDS, Array
from foldback_learn.dataset import DatasetInfo, Episode
from foldback_tools.data.exchange.columns import Column, ColumnLayout, find_layout
from foldback_tools.data.exchange.frames import MAX_EPISODE_BYTES
from foldback_tools.data.exchange.source import Request, Source, check_count, reading

_CHUNK_FRAMES = 100
_COMPRESSOR = {"id": "blosc", "cname": "zstd", "clevel": 3, "shuffle": 1}


def write(episodes: Iterable[dict[str, Array]], info: DatasetInfo, folder: Path) -> None:
    """In version 2 of zarr's format, since DP3 pins a library that reads no later one.

    DP3's loader of real robots' data opens `img` and never uses it, so it gets one black pixel.
    """
    zarr = require("zarr", "dp3")
    root = zarr.create_group(folder, zarr_format=2, attributes={"foldback": info.model_dump()})
    data, arrays, ends = root.create_group("data"), {}, []
    for frames in episodes:
        blank = np.zeros((len(frames["action"]), 1, 1, 3), np.uint8)
        for name, values in (frames | {"img": blank}).items():
            if name not in arrays:
                arrays[name] = data.create_array(
                    name,
                    shape=(0, *values.shape[1:]),
                    chunks=(_CHUNK_FRAMES, *values.shape[1:]),
                    dtype=values.dtype,
                    compressors=_COMPRESSOR,
                    config={"write_empty_chunks": True},
                )
            arrays[name].append(values)
        ends.append(arrays["action"].shape[0])
    meta = root.create_group("meta")
    meta.create_array("episode_ends", data=np.array(ends, np.int64), compressors=_COMPRESSOR)


def open_source(paths: list[Path], request: Request) -> Source:
    zarr, path = require("zarr", "dp3"), paths[0]
    with reading(f"the zarr {path}"):
        root = zarr.open_group(path, mode="r", use_consolidated=False)
        if missing := [name for name in ("data", "meta/episode_ends") if name not in root]:
            raise bad_input(f"the zarr {path} has no {' and no '.join(missing)}")
        with warnings.catch_warnings(action="ignore"):  # Of each stray file, such as .DS_Store.
            arrays = dict(sorted(root["data"].arrays()))
        check_count(root["meta/episode_ends"].size, path)
        ends = _checked(root["meta/episode_ends"])[:].astype(np.int64).ravel().tolist()
        layout = find_layout(
            {name: Column(a.shape[1:]) for name, a in arrays.items()}, path, request.cell
        )
        stored = root.attrs.get("foldback")
        info = DatasetInfo.parse(stored, str(path)) if stored else None
    notes = list(layout.notes)
    if (spare := arrays[layout.arms].shape[0] - max(ends)) > 0:
        notes.append(f"left out the {spare} frames after the last of meta/episode_ends")
    if not layout.is_own and request.fps is None:
        notes.append(f"took its frames to be {STEP_SECONDS} s apart; --fps says otherwise")
    episodes = [
        (f"{index:06d}", partial(_episode, arrays, range(*span), layout, request))
        for index, span in enumerate(pairwise([0, *ends]))
    ]
    return Source(episodes, notes, layout.exported(info))


def _checked(array: Any) -> Any:
    """An array that is safe to read: zarr has a codec that unpickles, and reads whole chunks."""
    if "pickle" in repr(array.metadata.to_dict()).lower() or array.dtype.kind not in "biuf":
        raise bad_input(f"{array.path} holds pickles or text, and only numbers are read")
    if (size := math.prod(array.chunks) * array.dtype.itemsize) > MAX_EPISODE_BYTES:
        raise bad_input(
            f"a chunk of {array.path} has {size:,} bytes; the limit is {MAX_EPISODE_BYTES:,}"
        )
    return array


def _episode(
    arrays: dict[str, Any], rows: range, layout: ColumnLayout, request: Request
) -> Episode:
    def read(name: str) -> Array:
        if not 0 <= rows.start < rows.stop <= arrays[name].shape[0]:
            raise bad_input(
                f"episode_ends gives it frames {rows.start} to {rows.stop}, "
                f"and data/{name} has {arrays[name].shape[0]}"
            )
        return _checked(arrays[name])[rows.start : rows.stop]

    with reading("its frames"):
        layout.check_size(len(rows))
        times = np.arange(len(rows)) / (request.fps or 1 / STEP_SECONDS)
        return layout.episode(read, times, request)
