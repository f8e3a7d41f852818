"""What would make a demonstration useless, found while it can still be made again."""

from collections.abc import Iterator

from foldback_camera.plausibility import fills_the_view, holds_cloth
from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import ARM_NAMES, GRIPPER
from foldback_learn.dataset import Episode


def _held_nothing(episode: Episode, arm: int, step: int) -> bool:
    """Whether the hand was seen lifted before it opened again, and never with cloth."""
    closed, answers = episode.actions[:, arm, GRIPPER] >= 0.5, []
    for done, view in episode.observations.items():
        if done > step and closed[step:done].all():
            answers.append(holds_cloth(view, arm))
    return False in answers and True not in answers


def flaws_of(episode: Episode) -> Iterator[str]:
    if fills_the_view(episode.observations[0]):
        yield "the garment seems to fill the workspace; bare table must show all round it"
    for key in find_key_actions(episode.actions, KeyActionSettings()):
        for arm, step in zip(key.arms, key.steps, strict=True):
            if key.kind == "pick" and _held_nothing(episode, arm, step):
                yield f"the {ARM_NAMES[arm]} grasp at step {step} held nothing that the camera saw"
