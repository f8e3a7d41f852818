"""A baseline for the Gymnasium environment: halve a towel twice, by its bounding box."""

import sys

import gymnasium
import numpy as np

from foldback_core.types import Array
from foldback_sim.environment.primitive import pick_and_place
from foldback_tools.gym_wrappers import GarmentPoints

INSET = 0.015
"""Of a pick from the cloth's edge, m."""


def halve(observation: dict[str, Array], step: int) -> Array:
    """The far edge onto the near one with both hands, and then the left end onto the right."""
    towel = observation["points"][observation["garment"], :2]
    low, high = np.quantile(towel, [0.005, 0.995], axis=0)
    (near, right), (far, left) = low + INSET, high - INSET
    if step == 0:
        return pick_and_place([(far, left), (near, left)], [(far, right), (near, right)])
    middle = (near + far) / 2
    return pick_and_place(left=[(middle, left), (middle, right)])


if __name__ == "__main__":
    env = GarmentPoints(gymnasium.make("foldback_sim:FoldBack/Fold-v0", garment="towel", rotate=0))
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 5):
        observation, info = env.reset(seed=seed)
        for step in range(2):
            observation, reward, terminated, truncated, info = env.step(halve(observation, step))
        print(
            f"seed {seed}: reward {reward}, {info['failed_grasps']} failed grasps {info['refused']}"
        )
