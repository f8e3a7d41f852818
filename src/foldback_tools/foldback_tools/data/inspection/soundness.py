"""Whether an episode's arrays are what the format promises."""

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.types import Observation
from foldback_learn.dataset import Dataset, Episode
from foldback_tools.data.exchange.source import reading
from foldback_tools.data.takes import check_hands


def _check_view(step: int, view: Observation, points: int) -> None:
    expected = {
        "points": (view.points, (points, 3)),
        "garment": (view.garment, (points,)),
        "dense": (view.dense, (len(view.dense), 3)),
        "table": (view.table, (3,)),
        "viewpoint": (view.viewpoint, (3,)),
        "joints": (view.state.joints, (2, 7)),
        "hands": (view.state.hands, (2, 8)),
    }
    for name, (values, shape) in expected.items():
        if values.shape != shape:
            raise bad_input(f"at step {step}, {name} has the shape {values.shape}, not {shape}")
        if not np.isfinite(values).all():
            raise bad_input(f"at step {step}, {name} is not finite")
    if not view.points.any():
        raise bad_input(f"at step {step}, the cloud is all zeros")
    if view.garment.dtype != bool:
        raise bad_input(f"at step {step}, garment is {view.garment.dtype}, not bool")


def check_sound(episode: Episode, points: int) -> Episode:
    """The episode, whose clouds must have `points` points, or `BAD_INPUT`."""
    check_hands(episode.actions)
    if not 1 <= (length := len(episode.actions)) <= MAX_STEPS:
        raise bad_input(f"it has {length} steps, and must have 1 to {MAX_STEPS}")
    steps = sorted(episode.observations)
    if steps[:1] != [0] or steps[-1] > length:
        raise bad_input(f"its clouds must begin at step 0 and end by step {length}")
    for step, view in episode.observations.items():
        _check_view(step, view, points)
    return episode


def read_sound(dataset: Dataset, name: str) -> Episode:
    with reading("its arrays"):
        return check_sound(dataset.episode(name), dataset.info.ingest.points)
