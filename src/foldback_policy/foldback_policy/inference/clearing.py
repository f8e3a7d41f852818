"""Sliding a retry out of the discs around failed picks.

The policy favours the few places where demonstrations picked. Once those have failed, it decodes
every other pick back toward them.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.types import POSITION, Actions, Array, KeyAction, Observation
from foldback_policy.inference.carries import find_carries
from foldback_policy.network.frame import GarmentFrame

_SLIDES = sorted(np.linspace(-0.07, 0.07, 57), key=abs)
_MARGIN = 0.003
_ON_CLOTH = 0.008


def slid_clear(
    actions: Actions,
    keys: Sequence[KeyAction],
    index: int,
    failed: dict[int, Array],
    radius: float,
    frame: GarmentFrame,
    observation: Observation,
) -> Actions:
    """Each arm's pick in `keys[index]` moved, with its Place, `radius` from where it has `failed`.

    It moves as little as will do along the cloth's edge, or along the crease where the hand
    hides that edge. If no such move stays on the cloth, it does not move.
    """
    key, features, actions = keys[index], frame.to_features(actions), actions.copy()
    cloud = frame.to_frame(observation.garment_points)
    for carry in find_carries(features, keys, {key.start: cloud}):
        if carry.arm not in failed or carry.share[key.start] < 1:
            continue
        step = key.steps[key.arms.index(carry.arm)]
        for slide in filter(carry.allows, _SLIDES) if carry.ends.any() else _SLIDES:
            moved = features[:, carry.arm, POSITION] + np.pad(carry.shifts(slide), ((0, 0), (0, 1)))
            path = frame.to_base(moved)
            pick = path[[step], :2]
            if cdist(pick, failed[carry.arm]).min() >= radius + _MARGIN and (
                cdist(pick, observation.garment_points[:, :2]).min() < _ON_CLOTH
            ):
                actions[:, carry.arm, POSITION] = path
                break
    return actions
