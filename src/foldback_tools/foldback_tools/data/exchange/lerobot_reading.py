"""Reading a LeRobot set. Versions 2 and 3 differ only in how episodes share Parquet files."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.extras import require
from foldback_core.formats.files import read_limited
from foldback_core.settings import Settings
from foldback_core.types import Array
from foldback_learn.dataset import DatasetInfo, Episode
from foldback_tools.data.exchange.columns import Column, Layout, find_layout
from foldback_tools.data.exchange.source import MAX_EPISODES, Request, Source, check_count, reading

MAX_FILE_FRAMES = 10_000_000
_MAX_INFO_BYTES = 2**20


class _Feature(Settings):
    model_config = ConfigDict(extra="ignore")

    dtype: str
    shape: tuple[int, ...]
    names: Any = None

    def column(self) -> Column:
        """Names come as a list, or as lists in a dict such as {"motors": [...]}."""
        groups = self.names.values() if isinstance(self.names, dict) else [self.names]
        names = [str(name) for group in groups if isinstance(group, list) for name in group]
        return Column(self.shape, names)


class _Info(Settings):
    model_config = ConfigDict(extra="ignore")

    codebase_version: str = Field(pattern=r"^v[23]\.")
    fps: float = Field(gt=0)
    total_episodes: int = Field(ge=0, le=MAX_EPISODES)
    features: dict[str, _Feature]


def open_source(paths: list[Path], request: Request) -> Source:
    require("pyarrow", "lerobot")
    root, file = paths[0], paths[0] / "meta/info.json"
    with reading(file):
        info = _Info.parse(json.loads(read_limited(file, _MAX_INFO_BYTES, "file")), str(file))
    keys = {key.removeprefix("observation."): key for key in info.features}
    layout = find_layout({name: info.features[key].column() for name, key in keys.items()}, root)
    places, notes = _find_episodes(root)
    indices = sorted(places.keys() | range(info.total_episodes))
    check_count(len(indices), root)
    read = partial(_episode, keys, layout, request.fps or info.fps, request)
    stored = DatasetInfo.read(file.parent) if (file.parent / DatasetInfo.FILE).exists() else None
    episodes = [(f"{index:06d}", partial(read, index, places.get(index, {}))) for index in indices]
    return Source(episodes, [*layout.notes, *notes], layout.exported(stored))


def _find_episodes(root: Path) -> tuple[dict[int, dict[Path, int]], list[str]]:
    """By episode, how many of its frames each file has; and which files cannot be read."""
    import pyarrow.parquet as pq

    places: dict[int, dict[Path, int]] = defaultdict(dict)
    unreadable = []
    for path in sorted(root.glob("data/*/[!.]*.parquet")):
        try:
            with reading(path), pq.ParquetFile(path) as file:
                if file.metadata.num_rows > MAX_FILE_FRAMES:
                    raise bad_input(f"{path} has over {MAX_FILE_FRAMES:,} frames")
                counts = file.read(["episode_index"])["episode_index"].value_counts().to_pylist()
                for row in counts:
                    places[int(row["values"])][path] = row["counts"]
        except FoldBackError as error:
            unreadable.append(error.message)
    return places, unreadable


def _episode(
    keys: dict[str, str],
    layout: Layout,
    fps: float,
    request: Request,
    index: int,
    files: dict[Path, int],
) -> Episode:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def read(name: str) -> Array:
        rows = [("episode_index", "=", index)]
        part = partial(pq.read_table, columns=[keys[name]], page_checksum_verification=True)
        tables = [part(path, filters=rows) for path in files]
        values = pa.concat_tables(tables)[0].combine_chunks()
        while hasattr(values, "flatten"):
            values = values.flatten()
        return values.to_numpy(zero_copy_only=False).reshape(frames, *layout.columns[name].shape)

    if not (frames := sum(files.values())):
        raise bad_input("no readable file under data/ has its frames")
    with reading("its frames"):
        return layout.episode(read, frames, fps, request)
