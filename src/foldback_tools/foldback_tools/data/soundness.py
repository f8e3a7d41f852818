"""Whether a well-formed episode is also one to learn from: real poses, and whole clouds."""

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.robot.motion import MAX_STEPS
from foldback_learn.dataset import Dataset, Episode, episode_arrays
from foldback_learn.episode_checks import checked_steps
from foldback_tools.data.recordings import check_hands


def _check_usable(episode: Episode, points: int | None) -> None:
    check_hands(episode.actions)
    if (length := len(episode.actions)) > MAX_STEPS:
        raise bad_input(f"it has {length} steps, and must have 1 to {MAX_STEPS}")
    for step, view in episode.observations.items():
        if points not in (None, len(view.points)):
            raise bad_input(f"at step {step}, it has {len(view.points)} points, not {points}")
        if not view.points.any():
            raise bad_input(f"at step {step}, the cloud is all zeros")


def check_sound(episode: Episode, points: int) -> Episode:
    """An episode that is yet to be stored, with clouds of `points` points, or `BAD_INPUT`."""
    checked_steps(episode_arrays(episode))
    _check_usable(episode, points)
    return episode


def read_sound(dataset: Dataset, name: str, any_size: bool = False) -> Episode:
    """With `any_size`, its clouds need not have as many points as the manifest says."""
    episode = dataset.episode(name)
    try:
        _check_usable(episode, None if any_size else dataset.info.ingest.points)
    except FoldBackError as error:
        raise bad_input(f"cannot use the episode {name} of {dataset.folder}: {error}") from None
    return episode
