"""Demonstrations on disk: a manifest, and one file an episode. They hold no simulator truth.

In version 1, `dataset.json` has `version`, `garment`, the `ingest` settings of its clouds, `source`
and `robot`. Each `episodes/NAME.safetensors` has these arrays, in metres in `base`:

- `actions` (T, 2, 8) has each arm's position, xyzw quaternion and gripper, 0.24 s apart.
- `steps` says how many actions came before each observation, starting with 0. The arrays below are
  there for each such step `S`.
- `S.points` is the sampled cloud, and `S.garment` says which of its points are garment.
- `S.dense` has every point within 16 cm of a fingertip, less the robot's.
- `S.table` is the plane z = table @ (x, y, 1), and `S.viewpoint` the camera's position.
- `S.joints` (2, J) and `S.hands` (2, 8) are as measured.
- `S.stamps` says when the cloud was captured, and when the arms were measured.
- `S.close_up` is there only if `ingest.close_up` is set. It is a square image of the garment, in
  which each pixel has a position (NaN off the garment) and a colour.

An episode's colour images, if any, are in `images/NAME.safetensors`. There `jpegs` has the files
end to end, `ends` says where each ends, and `steps` when each was captured, as a fractional number
of actions.

Nothing is pickled, and each file is written whole or not at all. A manifest may have up to 1 MiB,
and an episode 2 GiB. `train` and `score` stop at an episode whose arrays are incomplete, misshapen
or not finite. `inspect` and `export` list it and go on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import files_in
from foldback_core.settings import IngestSettings
from foldback_core.types import POSITION, Actions, Array, Observation, RobotState
from foldback_learn.episode_checks import checked_steps
from foldback_learn.manifest import Manifest, read_arrays, write_arrays
from foldback_learn.video import Video

NEAR_HANDS = 0.16
"""Dense points are stored only this near a fingertip, which is all that the monitor reads."""


@dataclass(frozen=True, eq=False)
class Episode:
    """One successful demonstration."""

    actions: Actions
    observations: dict[int, Observation]
    """By the number of actions executed before each. There is always one for 0."""
    video: Video | None = None
    """Only on its way to being stored. Training needs none, so `Dataset.video` reads it apart."""


class DatasetInfo(Manifest):
    FILE = "dataset.json"

    garment: str = Field(max_length=100)
    ingest: IngestSettings = IngestSettings()
    source: str = Field(description="Where the episodes came from")
    robot: str = Field("baxter", description="The name of the robot that made them")


def _observation_arrays(observation: Observation) -> dict[str, Array]:
    tips = observation.state.hands[:, POSITION].astype(np.float32)
    near = np.zeros(len(observation.dense), bool)
    for tip in tips:
        near |= ((observation.dense - tip) ** 2).sum(axis=1) < NEAR_HANDS**2
    arrays = {
        "stamps": np.array([observation.stamp, observation.state.stamp]),
        "joints": observation.state.joints,
        "hands": observation.state.hands,
        "points": observation.points,
        "garment": observation.garment,
        "table": observation.table,
        "dense": observation.dense[near],
        "viewpoint": observation.viewpoint,
    }
    if observation.close_up is not None:
        arrays["close_up"] = observation.close_up.astype(np.float16)
    return arrays


def episode_arrays(episode: Episode) -> dict[str, Array]:
    """The contents of an episode's file."""
    arrays = {"actions": episode.actions, "steps": np.array(sorted(episode.observations))}
    for step, observation in episode.observations.items():
        arrays |= {f"{step}.{k}": v for k, v in _observation_arrays(observation).items()}
    return arrays


def _observation(arrays: dict[str, Array], step: int) -> Observation:
    stamp, state_stamp = arrays[f"{step}.stamps"].tolist()
    state = RobotState(state_stamp, arrays[f"{step}.joints"], arrays[f"{step}.hands"])
    points, garment, table, dense, viewpoint = (
        arrays[f"{step}.{name}"] for name in ("points", "garment", "table", "dense", "viewpoint")
    )
    robot, close_up = np.zeros((0, 3)), arrays.get(f"{step}.close_up")
    return Observation(
        stamp, state, points, garment, table, dense, robot, viewpoint, close_up=close_up
    )


class Dataset:
    """A folder of episodes. Each is written whole or not at all."""

    def __init__(self, folder: Path, only: Sequence[str] | None = None) -> None:
        self.folder, self.info, self._only = folder, DatasetInfo.read(folder), only

    @classmethod
    def create(cls, folder: Path, info: DatasetInfo) -> "Dataset":
        """Start a data set, or reopen one that was started with the same `info`."""
        if not (folder / info.FILE).exists():
            info.write(folder)
        dataset = cls(folder)
        if dataset.info != info:
            raise bad_input(
                f"{folder} already holds other data ({dataset.info.garment}, "
                f"{dataset.info.source}, {dataset.info.robot}); choose another folder"
            )
        return dataset

    def names(self) -> list[str]:
        if self._only is not None:
            return sorted(self._only)
        return sorted(path.stem for path in files_in(self.folder / "episodes", ".safetensors"))

    def split(self, share: float) -> tuple["Dataset", "Dataset"]:
        """The episodes to learn from, and `share` of them, rounded down, to hold out."""
        if not 0 <= share <= 0.5:
            raise bad_input(f"the held-out share must be from 0 to 0.5, not {share}")
        names = np.random.default_rng(0).permutation(self.names()).tolist()
        count = int(share * len(names))
        return Dataset(self.folder, names[count:]), Dataset(self.folder, names[:count])

    def _path(self, name: str) -> Path:
        return self.folder / "episodes" / f"{name}.safetensors"

    def _video_path(self, name: str) -> Path:
        return self.folder / "images" / f"{name}.safetensors"

    def add(self, name: str, episode: Episode) -> None:
        if episode.video:
            episode.video.write(self._video_path(name))
        write_arrays(self._path(name), episode_arrays(episode))

    def has_video(self, name: str) -> bool:
        return self._video_path(name).exists()

    def video(self, name: str) -> Video:
        return Video.read(self._video_path(name))

    def episode(self, name: str) -> Episode:
        """Raises `BAD_INPUT` if an array is missing, misshapen or not finite."""
        arrays = read_arrays(self._path(name), "episode")
        try:
            steps = checked_steps(arrays)
        except FoldBackError as error:
            raise bad_input(f"cannot use the episode {self._path(name)}: {error}") from None
        return Episode(arrays["actions"], {step: _observation(arrays, step) for step in steps})

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, self.names())
