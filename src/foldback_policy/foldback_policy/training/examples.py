"""Stages as the network learns them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foldback_core.types import Actions, Array
from foldback_garments.outline import turned
from foldback_garments.routes.goals import Laid, StageGoal
from foldback_garments.routes.paths import STANDBY
from foldback_policy.network.inputs import stage_input
from foldback_policy.network.staged import template

VERSIONS = 4
"""How many ways of making each stage are kept."""


class Examples(NamedTuple):
    """Of N stages. The first five are the fields of `StageInput`."""

    features: Array
    points: Array
    outward: Array
    images: Array
    turns_over: Array
    working: Array
    """(N, VERSIONS, 2). No arm works in a stage that is out of reach."""
    ends: Array
    """(N, VERSIONS, 2, 2, 2) each arm's pick and place, in flat coordinates."""
    paths: Array
    """(N, VERSIONS, 2, STEPS, PATH_FEATURES)"""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, index: Array) -> "Examples":
        return Examples(*(part[index] for part in self))


def example_of(
    garment: Laid, goal: StageGoal, versions: Sequence[Actions], start: Array, table: Array
) -> list[Examples]:
    """One, unless the flap has no rim. `versions` have the template's steps, and begin at the
    (2, 3) fingertips `start`. There are none if the stage is out of reach."""
    if (shown := stage_input(goal, garment.shape.family, *garment.centre, garment.yaw)) is None:
        return []
    shapes = (2,), (2, 2, 2), (2, template.STEPS, template.PATH_FEATURES)
    working, ends, paths = (np.zeros((1, VERSIONS, *shape), np.float32) for shape in shapes)
    for index, actions in enumerate(versions):
        found = template.anchors_and_paths(actions[None], start, STANDBY[:, :2], table)
        rest = slice(index, None)
        working[:, rest], paths[:, rest] = found[0], found[2]
        ends[:, rest] = turned(found[1] - garment.centre, -garment.yaw)
    inputs = (part[None] for part in shown._replace(features=shown.features.astype(np.float16)))
    return [Examples._make([*inputs, working, ends, paths.astype(np.float16)])]
