"""An episode as the columns of a table with a row for each step, as DP3 and LeRobot hold one.

An episode has clouds at only some steps, so a row repeats the latest. The last row shows the
final cloud, which has no step of its own. The `foldback_` columns hold what training here needs.
"""

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.types import ARM_NAMES, STEP_SECONDS, Array, Observation, RobotState
from foldback_learn.dataset import Episode
from foldback_learn.video import Video
from foldback_policy.outside.garment_state import ENVIRONMENT_STATE_KEY, garment_state
from foldback_tools.data.recordings import hands_between
from foldback_tools.data.soundness import check_sound

POSE_NAMES = tuple(
    f"{side}_{part}"
    for side in ARM_NAMES
    for part in ("x", "y", "z", "qx", "qy", "qz", "qw", "gripper")
)
AGE = "foldback_cloud_age"
"""Steps since the row's cloud was captured; -1 for the final cloud."""
IMAGE = "image"
"""A column of JPEG files."""
GARMENT_STATE = ENVIRONMENT_STATE_KEY.removeprefix("observation.")
"""A column of `garment_state` vectors."""
OWN_COLUMNS = (
    AGE,
    *(
        f"foldback_{n}"
        for n in ("stamps", "joints", "hands", "table", "viewpoint", "garment", "dense")
    ),
)
MAX_EPISODE_BYTES = 2**31
_DENSE_POINTS = 4096


def check_episode_size(frames: int, values_a_frame: int) -> None:
    if (size := 4 * frames * values_a_frame) > MAX_EPISODE_BYTES:
        raise bad_input(f"its frames hold {size:,} bytes; the limit is {MAX_EPISODE_BYTES:,}")


def _columns_of(view: Observation) -> dict[str, Array]:
    kept = np.sort(np.random.default_rng(0).permutation(len(view.dense))[:_DENSE_POINTS])
    dense = np.zeros((_DENSE_POINTS, 3), np.float32)
    dense[: len(kept)] = view.dense[kept]
    return {
        "point_cloud": view.points.astype(np.float32),
        "foldback_stamps": np.array([view.stamp, view.state.stamp]),
        "foldback_joints": view.state.joints.ravel().astype(np.float32),
        "foldback_hands": view.state.hands.ravel().astype(np.float32),
        "foldback_table": view.table.astype(np.float32),
        "foldback_viewpoint": view.viewpoint.astype(np.float32),
        "foldback_garment": view.garment.astype(np.uint8),
        "foldback_dense": dense,
    }


def to_frames(episode: Episode) -> dict[str, Array]:
    """`state` is the hands before each step's `action`, and `point_cloud` what was last seen."""
    rows, steps = np.arange(len(episode.actions)), np.array(sorted(episode.observations))
    shown = steps.searchsorted(rows, "right") - 1
    if len(rows) > 1:
        shown[-1] = len(steps) - 1
    views = [_columns_of(episode.observations[step]) for step in steps]
    check_episode_size(len(rows), sum(column.size for column in views[0].values()))
    frames = {name: np.stack([views[index][name] for index in shown]) for name in views[0]}
    frames[AGE] = rows - steps[shown]
    frames["foldback_dense"][frames[AGE] > 0] = 0
    hands = np.concatenate([episode.observations[0].state.hands[None], episode.actions])
    flat = hands.reshape(-1, len(POSE_NAMES)).astype(np.float32)
    return {"action": flat[1:], "state": flat[:-1], **frames}


def lerobot_frames(episode: Episode, video: Video | None, fps: int | None) -> dict[str, Array]:
    """`to_frames`, or with `fps` the poses and clouds at that rate, and each row's `image`.

    LeRobot's policies refuse a set with no images, unless it has a `GARMENT_STATE` instead.
    """
    frames, steps = to_frames(episode), np.arange(len(episode.actions) + 1.0)
    clouds, garments = frames["point_cloud"], frames["foldback_garment"] > 0
    if fps:
        steps = np.append(np.arange(0, steps[-1] - 1e-6, 1 / (fps * STEP_SECONDS)), steps[-1])
        check_episode_size(len(steps), frames["point_cloud"][0].size)
        hands = np.concatenate([episode.observations[0].state.hands[None], episode.actions])
        flat = hands_between(hands, steps).reshape(len(steps), -1).astype(np.float32)
        frames = {
            "action": flat[1:],
            "state": flat[:-1],
            "point_cloud": clouds[steps[:-1].astype(int)],
        }
    if video:
        frames[IMAGE] = np.array(video.nearest(steps[:-1]), object)
    else:
        states = [garment_state(c[garment]) for c, garment in zip(clouds, garments, strict=True)]
        frames[GARMENT_STATE] = np.array(states)[steps[:-1].astype(int)]
    return frames


def _observation(frames: dict[str, Array], row: int) -> Observation:
    stamps, joints, hands, table, viewpoint = (
        frames[n][row].astype(float) for n in OWN_COLUMNS[1:6]
    )
    dense = frames["foldback_dense"][row]
    return Observation(
        stamp=stamps[0],
        state=RobotState(stamps[1], joints.reshape(2, -1), hands.reshape(2, 8)),
        points=frames["point_cloud"][row],
        garment=frames["foldback_garment"][row].astype(bool),
        table=table,
        dense=dense[dense.any(axis=1)],
        robot=np.zeros((0, 3)),
        viewpoint=viewpoint,
    )


def from_frames(frames: dict[str, Array], points: int) -> Episode:
    """The episode that `to_frames` was given, with clouds of `points` points."""
    ages = frames[AGE].ravel().tolist()
    views = {row - age: _observation(frames, row) for row, age in enumerate(ages) if age <= 0}
    return check_sound(Episode(frames["action"].astype(float).reshape(-1, 2, 8), views), points)
