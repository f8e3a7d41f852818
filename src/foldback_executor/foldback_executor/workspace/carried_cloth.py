"""Where the garment goes when the hands move it, estimated from where it lay."""

from dataclasses import dataclass, replace

import numpy as np

from foldback_core.types import ARMS, GRIPPER, POSITION, Actions, Array, Points

_MOVED = 0.01
"""A point of cloth that goes less far stays where it lies, m."""
_BULK = (0.02, 0.98)
"""The quantiles of the cloth's heights, beyond which a point may be noise."""
_PILING = 0.3
"""Hanging cloth that is let straight down spreads around the hand by this share of its slack."""
_BETWEEN_HANDS = 16
"""So many points stand for the cloth that two hands hold between them."""
_AROUND = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])


def _trailed(cloth: Points, grasp: Array, hand: Array) -> Points:
    """The cloth if it stayed flat: what is behind the hand is dragged, and the rest turns over."""
    way = (hand - grasp) * (1, 1, 0)
    length = np.linalg.norm(way) + 1e-9
    ahead = np.maximum((cloth - grasp) @ way / length, 0)
    return cloth + np.outer(np.maximum(length - 2 * ahead, 0), way / length)


def _taut(cloth: Points, grasp: Array, hand: Array) -> Points:
    """The cloth if each point were on a string from the hand, as when it is lifted."""
    strings, spans = np.linalg.norm(cloth - grasp, axis=1), np.linalg.norm(cloth - hand, axis=1)
    return hand + (cloth - hand) * np.minimum(strings / (spans + 1e-9), 1)[:, None]


def _piled(path: Points) -> Points:
    """Around the end of a hand's path, if that has come down farther than it has gone along."""
    back = path - path[-1]
    slack = (back[:, 2] - np.linalg.norm(back[:, :2], axis=1)).max()
    return path[-1] + _PILING * slack * _AROUND


@dataclass(frozen=True, eq=False)
class CarriedCloth:
    lying: Points
    """The garment, before the hands that now hold it took it."""
    grasps: tuple[tuple[int, Array], ...] = ()
    """Each of those arms, and where it closed."""

    @property
    def spread(self) -> float:
        """How far beyond its swept places a heap may open as it is moved: about its height, m."""
        return float(np.ptp(np.quantile(self.lying[:, 2], _BULK))) if len(self.lying) else 0.0

    def after(self, hands: Actions) -> tuple["CarriedCloth", Points]:
        """The cloth once the hands have been through these poses, and the places that it swept."""
        cloth, swept = self, [np.zeros((0, 3))]
        held_since: dict[int, int] = {}
        for step, pose in enumerate(hands):
            held_since = {arm: held_since.get(arm, step) for arm, _ in cloth.grasps}
            for arm, grasp in cloth.grasps:
                path = hands[held_since[arm] : step + 1, arm, POSITION]
                swept += [path[-1:], _piled(path)]
                for model in (_trailed, _taut):
                    moved = model(cloth.lying, grasp, pose[arm, POSITION])
                    swept.append(moved[np.linalg.norm(moved - cloth.lying, axis=1) > _MOVED])
            if len(cloth.grasps) == len(ARMS):  # A heap opens between hands that part.
                swept.append(np.linspace(pose[0, POSITION], pose[1, POSITION], _BETWEEN_HANDS))
            cloth = cloth._gripped(pose)
        return cloth, np.concatenate(swept)

    def _gripped(self, pose: Array) -> "CarriedCloth":
        """The cloth is laid down as the last hand lets go."""
        known = dict(self.grasps)
        held = [(a, known.get(a, pose[a, POSITION])) for a in ARMS if pose[a, GRIPPER] > 0.5]
        if held or not known:
            return replace(self, grasps=tuple(held))
        laid = [_trailed(self.lying, grasp, pose[arm, POSITION]) for arm, grasp in self.grasps]
        return CarriedCloth(np.mean(laid, axis=0))
