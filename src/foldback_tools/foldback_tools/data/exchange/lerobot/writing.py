"""Writing a LeRobot v3.0 set, with a Parquet file for each episode."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.types import IMAGE_KEY, STEP_SECONDS, Array
from foldback_learn.dataset import DatasetInfo
from foldback_learn.video import decode_image
from foldback_tools.data.exchange.frames import GARMENT_STATE, IMAGE, OWN_COLUMNS, POSE_NAMES
from foldback_tools.data.exchange.lerobot.arrow import require_arrow

CLOUDS_FOLDER = "clouds"
"""It mirrors `data/`, with the columns that would make LeRobot's loading many times slower."""
CLOUDS_INFO = "meta/foldback_clouds.json"
"""Those columns' features."""
_FPS = round(1 / STEP_SECONDS)
"""LeRobot's rate is a whole number, so there our steps seem 4% longer."""
_CHUNK_FILES = 1000
_SAMPLED_IMAGES = 20
"""Of each episode, for the statistics."""
_DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
_KEYS = {name: f"observation.{name}" for name in ("state", "point_cloud", GARMENT_STATE)}
_NORMALISED = ("action", *_KEYS.values())
_CLOUD_KEYS = (_KEYS["point_cloud"], *OWN_COLUMNS)
_QUANTILES = (1, 10, 50, 90, 99)
_SAMPLED_VALUES = 100_000
"""Quantiles are exact up to so many rows, and beyond that are of a random sample."""
_TASKS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {"name": n, "field_name": n, "pandas_type": kind, "numpy_type": dtype, "metadata": None}
        for n, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}
"""What tells pandas, with which LeRobot reads the tasks, that their text is the index."""


class _Statistics:
    """Of a column's last axis, gathered an episode at a time."""

    def __init__(self) -> None:
        self._frames, self._count = 0, 0
        self._sums: Array = np.zeros((2, 1))
        self._low: Array = np.array(np.inf)
        self._high: Array = np.array(-np.inf)
        self._samples: list[Array] = []
        self._kept_share, self._rng = 1.0, np.random.default_rng(0)

    def add(self, column: Array) -> None:
        values = np.ascontiguousarray(column.reshape(-1, column.shape[-1]).T, float)
        self._frames, self._count = self._frames + len(column), self._count + values.shape[1]
        self._sums = self._sums + np.array([values.sum(axis=1), (values**2).sum(axis=1)])
        self._low = np.minimum(self._low, values.min(axis=1))
        self._high = np.maximum(self._high, values.max(axis=1))
        self._samples.append(self._thinned(values, self._kept_share))
        while sum(sample.shape[1] for sample in self._samples) > _SAMPLED_VALUES:
            self._samples = [self._thinned(np.hstack(self._samples), 0.5)]
            self._kept_share /= 2

    def _thinned(self, values: Array, share: float) -> Array:
        return values[:, self._rng.random(values.shape[1]) < share]

    def summary(self, shape: tuple[int, ...]) -> dict[str, Any]:
        mean, square = self._sums / self._count
        std = np.sqrt(np.maximum(square - mean**2, 0))
        values = {"min": self._low, "max": self._high, "mean": mean, "std": std}
        quantiles = np.percentile(np.hstack(self._samples), _QUANTILES, axis=1)
        values |= {f"q{each:02d}": row for each, row in zip(_QUANTILES, quantiles, strict=True)}
        shaped = {name: value.reshape(shape).tolist() for name, value in values.items()}
        return shaped | {"count": [self._frames]}


def write(
    episodes: Iterable[dict[str, Array]],
    info: DatasetInfo,
    folder: Path,
    fps: int | None = None,
    clouds: bool = False,
) -> None:
    """With `clouds` they are features of the set. Otherwise they lie beside it, for `import`."""
    require_arrow()
    task, rows, total = f"Fold the {info.garment}.", [], 0
    statistics: dict[str, _Statistics] = defaultdict(_Statistics)
    fps = fps or _FPS
    for index, frames in enumerate(episodes):
        length = len(frames["action"])
        columns = {_KEYS.get(k, k): v for k, v in frames.items() if k != IMAGE}
        columns |= _counters(index, total, length, fps)
        table = {key: _nested(values) for key, values in columns.items()}
        if IMAGE in frames:
            table[IMAGE_KEY] = [{"bytes": jpeg, "path": ""} for jpeg in frames[IMAGE]]
            some = frames[IMAGE][:: 1 + length // _SAMPLED_IMAGES]
            columns[IMAGE_KEY] = np.array([decode_image(jpeg) for jpeg in some])
            statistics[IMAGE_KEY].add(columns[IMAGE_KEY][:, ::4, ::4] / 255)
        chunk, file = divmod(index, _CHUNK_FILES)
        path = Path(_DATA_PATH.format(chunk_index=chunk, file_index=file))
        apart = {key: columns.pop(key) for key in _CLOUD_KEYS if key in columns and not clouds}
        if apart:
            beside = {key: table.pop(key) for key in apart}
            beside["episode_index"] = table["episode_index"]
            _write_table(folder.joinpath(CLOUDS_FOLDER, *path.parts[1:]), beside)
        _write_table(folder / path, table)
        for key in _NORMALISED:
            if key in columns:
                statistics[key].add(columns[key])
        rows.append(_episode_row(index, task, total, length))
        total += length
    meta = folder / "meta"
    _write_table(
        meta / "episodes/chunk-000/file-000.parquet", {k: [r[k] for r in rows] for k in rows[0]}
    )
    _write_table(meta / "tasks.parquet", {"task_index": [0], "task": [task]}, _TASKS_INDEX)
    summaries = {
        k: s.summary((-1, 1, 1) if k == IMAGE_KEY else (-1,)) for k, s in statistics.items()
    }
    (meta / "stats.json").write_text(json.dumps(summaries))
    (meta / "info.json").write_text(
        json.dumps(_info(columns, len(rows), total, fps, info.robot), indent=2)
    )
    if apart:
        (folder / CLOUDS_INFO).write_text(json.dumps(_features(apart), indent=2))
    info.write(meta)


def _counters(episode: int, first: int, length: int, fps: int) -> dict[str, Array]:
    frames = np.arange(length)
    return {
        "timestamp": (frames / fps).astype(np.float32),
        "frame_index": frames,
        "episode_index": np.full(length, episode),
        "index": first + frames,
        "task_index": np.zeros(length, np.int64),
    }


def _episode_row(index: int, task: str, first: int, length: int) -> dict[str, Any]:
    return {
        "episode_index": index,
        "tasks": [task],
        "length": length,
        "data/chunk_index": index // _CHUNK_FILES,
        "data/file_index": index % _CHUNK_FILES,
        "dataset_from_index": first,
        "dataset_to_index": first + length,
        "meta/episodes/chunk_index": 0,
        "meta/episodes/file_index": 0,
    }


def _features(columns: dict[str, Array]) -> dict[str, Any]:
    features = {
        key: {
            "dtype": values.dtype.name,
            "shape": values.shape[1:] or (1,),
            "names": POSE_NAMES if values.shape[1:] == (len(POSE_NAMES),) else None,
        }
        for key, values in columns.items()
    }
    if IMAGE_KEY in features:
        features[IMAGE_KEY] |= {"dtype": "image", "names": ("height", "width", "channels")}
    return features


def _info(
    columns: dict[str, Array], episodes: int, frames: int, fps: int, robot: str
) -> dict[str, Any]:
    return {
        "codebase_version": "v3.0",
        "robot_type": robot,
        "total_episodes": episodes,
        "total_frames": frames,
        "total_tasks": 1,
        "chunks_size": _CHUNK_FILES,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": fps,
        "splits": {"train": f"0:{episodes}"},
        "data_path": _DATA_PATH,
        "video_path": None,
        "features": _features(columns),
    }


def _nested(values: Array) -> Any:
    """An Arrow array of lists, as deep as a frame's values are."""
    import pyarrow as pa

    nested = pa.array(values.ravel())
    for size in reversed(values.shape[1:]):
        nested = pa.ListArray.from_arrays(
            np.arange(0, len(nested) + 1, size, dtype=np.int32), nested
        )
    return nested


def _write_table(path: Path, columns: dict[str, Any], pandas: dict[str, Any] | None = None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    path.parent.mkdir(parents=True, exist_ok=True)
    table = pa.table(columns, metadata={"pandas": json.dumps(pandas)} if pandas else None)
    pq.write_table(table, path, compression="zstd", use_dictionary=False, write_page_checksum=True)
