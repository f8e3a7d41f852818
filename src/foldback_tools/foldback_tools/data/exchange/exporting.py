"""Writing a data set in another format, an episode at a time.

There is a frame for each step, and the episodes are numbered in the order of their names. DP3's
arrays are under `data/`, and LeRobot's names follow in brackets:

- `action` has 16 values: x, y, z, qx, qy, qz, qw and the gripper of the left hand, then the right.
- `state` (`observation.state`) has the same values, from before that action.
- `point_cloud` (`observation.point_cloud`) is the latest cloud, of shape (N, 3). The last frame has
  the final cloud.
- `foldback_cloud_age` is the steps since that cloud was captured, or -1 for the final cloud.
- The other `foldback_` columns are the rest of that cloud's observation, which `import` reads back.
- `img`, for DP3 only, is one black pixel. Its `RealDexDataset` opens the array, but never uses it.
- `observation.images.camera`, for LeRobot only, is the colour image nearest in time, as a JPEG.
- `observation.environment_state`, for a LeRobot set with no images, has 48 values: the x, y and z
  of the cloth that lies farthest in each of 16 directions, anticlockwise from +x.

Without `--clouds`, a LeRobot set keeps its clouds and `foldback_` columns in `clouds/`, where
LeRobot does not load them. Its statistics include the quantiles. Its rate is a whole number, 4, so
the steps seem 4% longer there. With `--fps` the poses are interpolated between the steps, and there
are no `foldback_` columns. It has images in all of its episodes or in none, so episodes without
them are skipped and listed, unless `--no-images` is given.

Exporting and then importing keeps every episode, step and pick, as 32-bit floats. It loses images,
close-ups, dense points beyond 4,096 a cloud, and a cloud from just before the last step.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.types import Array
from foldback_learn.dataset import Dataset
from foldback_learn.video import decode_image
from foldback_tools.data.exchange import dp3
from foldback_tools.data.exchange.frames import IMAGE, lerobot_frames, to_frames
from foldback_tools.data.exchange.lerobot import writing as lerobot_writing
from foldback_tools.data.exchange.new_folder import new_folder
from foldback_tools.data.soundness import read_sound

_FORMATS = ("lerobot", "dp3")


def export_dataset(
    folder: Path,
    kind: str,
    out: Path,
    images: bool = True,
    fps: int | None = None,
    clouds: bool = False,
) -> dict[str, Any]:
    """Write every episode that can be read, in the order of their names.

    A LeRobot set gets the colour images, if there are any, and a frame for each step or at `fps`.
    """
    if kind not in _FORMATS:
        raise bad_input(f"unknown --format {kind!r}; choose from {', '.join(_FORMATS)}")
    if fps and kind != "lerobot":
        raise bad_input("--fps is only for --format lerobot")
    dataset = Dataset(folder)
    images &= kind == "lerobot" and any(map(dataset.has_video, dataset.names()))
    result: dict[str, Any] = {"format": kind, "episodes": 0, "steps": 0, "skipped": []}
    # No format has a place for close-ups, so an import must not expect them.
    ingest = dataset.info.ingest.model_copy(update={"close_up": 0})
    with new_folder(out) as draft:
        info = dataset.info.model_copy(update={"ingest": ingest})
        frames = _frames(dataset, result, kind, images, fps)
        if kind == "lerobot":
            lerobot_writing.write(frames, info, draft, fps, clouds)
        else:
            dp3.write(frames, info, draft)
    return result


def _one_shape(jpegs: Array, expected: tuple[int, ...] | None) -> tuple[int, ...]:
    shapes = {decode_image(jpeg).shape for jpeg in set(jpegs)} | ({expected} if expected else set())
    if len(shapes) > 1:
        raise bad_input(f"a set's images must be of one shape, and it would have {sorted(shapes)}")
    return shapes.pop()


def _frames(
    dataset: Dataset, result: dict[str, Any], kind: str, images: bool, fps: int | None
) -> Iterator[dict[str, Array]]:
    shape = None
    for name in tqdm(dataset.names(), "exporting", disable=None):
        try:
            if images and not dataset.has_video(name):
                raise bad_input("it has no images, and others have; --no-images exports them all")
            video = dataset.video(name) if images else None
            episode = read_sound(dataset, name)
            frames = to_frames(episode) if kind == "dp3" else lerobot_frames(episode, video, fps)
            shape = _one_shape(frames[IMAGE], shape) if images else None
        except FoldBackError as error:
            result["skipped"].append({"episode": name, "cause": error.message})
            continue
        result["episodes"] += 1
        result["steps"] += len(frames["action"])
        yield frames
    if not result["episodes"]:
        causes = "".join(f"; {row['cause']}" for row in result["skipped"][:3])
        raise bad_input(f"{dataset.folder} has no episode to export{causes}")
