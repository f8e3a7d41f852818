"""Reading a LeRobot set. Versions 2 and 3 differ only in how episodes share Parquet files."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import read_limited
from foldback_core.settings import Settings
from foldback_core.types import ARM_NAMES, STEP_SECONDS, Array
from foldback_learn.dataset import DatasetInfo, Episode
from foldback_tools.data.exchange.columns import Column, ColumnLayout, find_layout
from foldback_tools.data.exchange.lerobot.arrow import require_arrow
from foldback_tools.data.exchange.lerobot.writing import CLOUDS_FOLDER, CLOUDS_INFO
from foldback_tools.data.exchange.source import MAX_EPISODES, Request, Source, check_count, reading

MAX_FILE_FRAMES = 10_000_000
_MAX_INFO_BYTES = 2**20
_COUNTERS = ("frame_index", "index", "timestamp")
"""The columns that put an episode's frames in order, the most trusted first."""
_RATE_TOLERANCE = 0.1
_SLOWEST_FPS = 1.0
_UNFINISHED = "; it is damaged, or its recording ended before LeRobot's finalize()"


def _flattened(names: Any) -> list[str]:
    """From a list, from groups such as {"left": [...]}, or from places such as {"left_x": 0}."""
    if isinstance(names, list):
        return [name for item in names for name in _flattened(item)]
    if not isinstance(names, dict):
        return [] if names is None else [str(names)]
    if all(isinstance(place, int) for place in names.values()):
        return sorted(names, key=names.__getitem__)
    sides = {key: "".join(f"{s}_" for s in ARM_NAMES if s in key.lower()) for key in names}
    return [sides[key] + name for key, group in names.items() for name in _flattened(group)]


class _Feature(Settings):
    model_config = ConfigDict(extra="ignore")

    dtype: str
    shape: tuple[int, ...]
    names: Any = None

    def column(self) -> Column:
        return Column(self.shape, _flattened(self.names))


class _Info(Settings):
    model_config = ConfigDict(extra="ignore")

    codebase_version: str = Field(pattern=r"^v[23]\.")
    fps: float = Field(gt=0)
    total_episodes: int = Field(ge=0, le=MAX_EPISODES)
    total_frames: int | None = None
    features: dict[str, _Feature]


def open_source(paths: list[Path], request: Request) -> Source:
    require_arrow()
    root, file = paths[0], paths[0] / "meta/info.json"
    with reading(file):
        info = _Info.parse(json.loads(read_limited(file, _MAX_INFO_BYTES, "file")), str(file))
    apart = _features_apart(root / CLOUDS_INFO)
    features = info.features | apart
    keys = {key.removeprefix("observation."): key for key in features}
    layout = find_layout(
        {name: features[key].column() for name, key in keys.items()}, root, request.cell
    )
    places, unreadable = _find_episodes(root)
    notes = [*layout.notes, *unreadable]
    if info.total_frames not in (None, found := sum(sum(p.values()) for p in places.values())):
        notes.append(f"meta/info.json counts {info.total_frames} frames, and data/ has {found}")
    indices = sorted(places.keys() | range(info.total_episodes))
    check_count(len(indices), root)
    read = partial(_episode, keys, frozenset(apart), layout, info.fps, request, unreadable)
    stored = DatasetInfo.read(file.parent) if (file.parent / DatasetInfo.FILE).exists() else None
    episodes = [(f"{index:06d}", partial(read, index, places.get(index, {}))) for index in indices]
    return Source(episodes, notes, layout.exported(stored))


def _features_apart(file: Path) -> dict[str, _Feature]:
    """Those of the columns that our export keeps beside the set."""
    if not file.exists():
        return {}
    with reading(file):
        features = json.loads(read_limited(file, _MAX_INFO_BYTES, "file"))
        return {key: _Feature.parse(feature, str(file)) for key, feature in features.items()}


def _find_episodes(root: Path) -> tuple[dict[int, dict[Path, int]], list[str]]:
    """By episode, how many of its frames each file has; and which files cannot be read."""
    import pyarrow.parquet as pq

    places: dict[int, dict[Path, int]] = defaultdict(dict)
    unreadable = []
    for path in sorted(root.glob("data/*/[!.]*.parquet")):
        try:
            with reading(path, _UNFINISHED), pq.ParquetFile(path) as file:
                if file.metadata.num_rows > MAX_FILE_FRAMES:
                    raise bad_input(f"{path} has over {MAX_FILE_FRAMES:,} frames")
                counts = file.read(["episode_index"])["episode_index"].value_counts().to_pylist()
                for row in counts:
                    places[int(row["values"])][path] = row["counts"]
        except FoldBackError as error:
            unreadable.append(error.message)
    return places, unreadable


def _column(files: Iterable[Path], episode: int, key: str) -> Array:
    """An episode's values in one column, flat, in the order in which they are stored."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = [("episode_index", "=", episode)]
    part = partial(pq.read_table, columns=[key], filters=rows, page_checksum_verification=True)
    values = pa.concat_tables([part(path) for path in files])[0].combine_chunks()
    while hasattr(values, "flatten"):
        values = values.flatten()
    return values.to_numpy(zero_copy_only=False)


def _counters(files: dict[Path, int], episode: int) -> dict[str, Array]:
    import pyarrow.parquet as pq

    stored = pq.read_schema(next(iter(files))).names
    return {key: _column(files, episode, key).astype(float) for key in _COUNTERS if key in stored}


def _frame_numbers(counters: dict[str, Array], frames: int) -> tuple[Array, Array]:
    """The stored rows in the order of time, and the number of each of those."""
    key = next(iter(counters), None)
    order = np.argsort(counters[key], kind="stable") if key else np.arange(frames)
    if key in (None, "timestamp"):
        return order, np.arange(frames)
    numbers = counters[key][order]
    if not (rising := np.diff(numbers) > 0).all():
        raise bad_input(f"it has {key} {numbers[rising.argmin() + 1]:.0f} twice")
    return order, numbers - (numbers[0] if key == "index" else 0)


def _seconds(numbers: Array, stamps: Array | None, fps: float, request: Request) -> Array:
    """From --fps, or else from the timestamps, or else from the set's own rate."""
    if request.fps or stamps is None or len(stamps) < 2:
        return (numbers - numbers[0]) / (request.fps or fps)
    periods = np.diff(stamps) / np.diff(numbers)
    instead = "--fps times the frames by their numbers instead"
    if not (periods > 0).all():
        frame = numbers[(periods > 0).argmin() + 1]
        raise bad_input(f"its timestamp does not rise at frame {frame:.0f}; {instead}")
    if (rate := 1 / np.median(periods)) < _SLOWEST_FPS:
        raise bad_input(f"its timestamps rise by {1 / rate:.3g} a frame, so not in s; {instead}")
    if abs(rate / fps - 1) > _RATE_TOLERANCE:
        request.note(f"went by the timestamps, which contradict the set's {fps:g} fps; {instead}")
    return stamps - stamps[0]


def _episode(
    keys: dict[str, str],
    apart: frozenset[str],
    layout: ColumnLayout,
    fps: float,
    request: Request,
    unreadable: list[str],
    index: int,
    files: dict[Path, int],
) -> Episode:
    def read(name: str) -> Array:
        paths = list(files)
        if keys[name] in apart:
            paths = [path.parents[2].joinpath(CLOUDS_FOLDER, *path.parts[-2:]) for path in paths]
        values, shape = _column(paths, index, keys[name]), layout.columns[name].shape
        if values.size != frames * math.prod(shape):
            raise bad_input(
                f"its {keys[name]} has {values.size / frames:g} values a frame, "
                f"and meta/info.json gives it the shape {shape}"
            )
        return values.reshape(frames, *shape)[order]

    if not (frames := sum(files.values())):
        raise bad_input("; ".join(["no readable file under data/ has its frames", *unreadable[:1]]))
    layout.check_size(frames)
    with reading("its frames"):
        counters = _counters(files, index)
        order, numbers = _frame_numbers(counters, frames)
        if (missing := int(numbers[-1]) + 1 - frames) > 0:
            if layout.is_own:
                raise bad_input(f"{missing} of its frames are missing")
            request.note(f"episode {index} lacks {missing} frames, by their numbers")
        if layout.is_own:
            return layout.episode(read, numbers * STEP_SECONDS, request)
        stamps = counters["timestamp"][order] if "timestamp" in counters else None
        return layout.episode(read, _seconds(numbers, stamps, fps, request), request)
