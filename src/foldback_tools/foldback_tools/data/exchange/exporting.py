"""Writing a data set in another format, an episode at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.types import Array
from foldback_learn.dataset import Dataset
from foldback_tools.data.exchange import dp3, lerobot_writing
from foldback_tools.data.exchange.frames import to_frames
from foldback_tools.data.exchange.new_folder import new_folder
from foldback_tools.data.soundness import read_sound

_WRITERS = {"lerobot": lerobot_writing.write, "dp3": dp3.write}


def export_dataset(folder: Path, kind: str, out: Path) -> dict[str, Any]:
    """Write every episode that can be read, in the order of their names."""
    if kind not in _WRITERS:
        raise bad_input(f"unknown --format {kind!r}; choose from {', '.join(_WRITERS)}")
    dataset = Dataset(folder)
    result: dict[str, Any] = {"format": kind, "episodes": 0, "steps": 0, "skipped": []}
    # No format has a place for close-ups, so an import must not expect them.
    ingest = dataset.info.ingest.model_copy(update={"close_up": 0})
    with new_folder(out) as draft:
        info = dataset.info.model_copy(update={"ingest": ingest})
        _WRITERS[kind](_frames(dataset, result), info, draft)
    return result


def _frames(dataset: Dataset, result: dict[str, Any]) -> Iterator[dict[str, Array]]:
    for name in tqdm(dataset.names(), "exporting", disable=None):
        try:
            frames = to_frames(read_sound(dataset, name))
        except FoldBackError as error:
            result["skipped"].append({"episode": name, "cause": error.message})
            continue
        result["episodes"] += 1
        result["steps"] += len(frames["action"])
        yield frames
    if not result["episodes"]:
        causes = "".join(f"; {row['cause']}" for row in result["skipped"][:3])
        raise bad_input(f"{dataset.folder} has no episode to export{causes}")
