"""The colour images of a simulated demonstration, drawn afterward from the frames that it left."""

from itertools import pairwise

import numpy as np
from PIL import Image

from foldback_core.robot.kinematics import hands_in
from foldback_core.types import GRIPPER, POSITION
from foldback_learn.dataset import Episode
from foldback_learn.video import Video, encode_image
from foldback_sim.cell.world import World

_SIZE = (448, 256)
"""Every episode has this width and height, whatever its camera's, as one LeRobot set needs."""
_GRIPPER_WEIGHT = 0.05
"""In finding a step's frame, a gripper's whole travel counts as this distance, m."""


def filmed(world: World, episode: Episode) -> Video:
    """An image for the start, and for each step as the hands completed it."""
    shown = [world.frames[0]]
    for start, stop in pairwise(sorted(episode.observations)):
        begun, ended = (episode.observations[step].stamp for step in (start, stop))
        frames = [frame for frame in world.frames if begun <= frame.time <= ended]
        hands = np.array(
            [hands_in(world.cell, frame.joints, 1 - frame.opening) for frame in frames]
        )
        first = 0
        for action in episode.actions[start:stop]:
            misses = np.abs(hands[first:] - action)
            distances = misses[..., POSITION].sum(axis=2) + _GRIPPER_WEIGHT * misses[..., GRIPPER]
            first += int(distances.sum(axis=1).argmin())
            shown.append(frames[first])
    images = (Image.fromarray(np.asarray(world.photograph(frame)[0].colors)) for frame in shown)
    jpegs = [encode_image(np.asarray(image.resize(_SIZE))) for image in images]
    return Video(np.arange(len(jpegs), dtype=float), jpegs)
