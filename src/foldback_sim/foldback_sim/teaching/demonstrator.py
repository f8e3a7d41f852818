"""A scripted folder that reads the cloth's true state. It makes demonstrations and references."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

from foldback_core.cell import TABLE_Z
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, Hands
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.xpbd import THICKNESS
from foldback_sim.strategy import Fold, Strategy

_PRESS = 0.007
"""How far below the table a pick aims, as in real demonstrations."""
_OVER_A_LAYER = 0.009
"""A pinch at this height leaves one layer on the table."""
_SLACK = 0.7
"""A place stops short by this share of the stack's height, which its crease takes up."""
_GRIP_ODDS = {2: (0.6, 0.4), 3: (0.88, 0.06, 0.06)}
_HANDS_APART = 0.11
_STANDBY = np.array([[0.50, 0.42, 0.12], [0.50, -0.42, 0.12]])
_UP = np.array([0.0, 0.0, 1.0])


def _eased(steps: int) -> Array:
    """(steps, 1) progress from just after 0 to 1, gentle at both ends."""
    linear = np.linspace(0, 1, steps + 1)[1:, None]
    return (linear + (1 - np.cos(np.pi * linear)) / 2) / 2


def _line(start: Array, stop: Array, steps: int) -> Array:
    return start + _eased(steps)[..., None] * (stop - start)


class Demonstrator:
    """Varies as people do when given `rng`: where it picks, its arc, its timing, its first hand."""

    def __init__(
        self, garment: Garment, cloth: Cloth, strategy: Strategy, rng: np.random.Generator | None
    ) -> None:
        self._cloth, self._strategy, self._rng = cloth, strategy, rng
        self._ideal = garment.on_table(cloth.flat)

    def stages(self, hands: Hands) -> Iterator[Actions]:
        """Each stage's actions. Execute one before asking for the next, which looks again."""
        tips = hands[:, POSITION]
        for fold in self._strategy.folds:
            actions = self._stage(fold, tips)
            tips, self._ideal = actions[-1, :, POSITION], fold.apply(self._ideal)
            yield actions

    def _vary(self, low: float, high: float) -> float:
        return (low + high) / 2 if self._rng is None else self._rng.uniform(low, high)

    def _jitter(self, size: float) -> Array:
        return np.array([[self._vary(-size, size) for _ in range(3)] for _ in ARMS])

    def _locate(self, ideal: Array) -> Array:
        """Where the top of the cloth really is at a point of the perfectly folded garment."""
        distances = np.linalg.norm(self._ideal - ideal, axis=1)
        weights = np.exp(-((distances / 0.03) ** 2)) + 1e-12
        drift = np.average(self._cloth.vertices[:, :2] - self._ideal, axis=0, weights=weights)
        top = self._cloth.vertices[distances <= distances.min() + 0.015, 2].max()
        return np.array([*(ideal + drift), min(top, TABLE_Z + 0.04)])

    def _locate_loose(self, ideal: Array) -> Array:
        """Where to pinch a point of a corner that is out of place, and nothing beneath it."""
        near = np.argsort(np.linalg.norm(self._ideal - ideal, axis=1))[:6]
        design = np.column_stack([self._ideal[near] - ideal, np.ones(len(near))])
        found = np.linalg.lstsq(design, self._cloth.vertices[near], rcond=None)[0][2]
        height = found[2] - TABLE_Z
        found[2] = TABLE_Z + (_OVER_A_LAYER if height > THICKNESS * 1.4 else -_PRESS)
        return found

    def _grips(self, fold: Fold) -> dict[int, Array]:
        """Where along the edge each arm picks, with room between the hands."""
        if self._rng is None:
            return {arm: spots[0] for arm, spots in fold.grips.items()}
        for _ in range(20):
            chosen = {
                arm: self._rng.choice(spots, p=_GRIP_ODDS[len(spots)])
                + self._vary(-0.08, 0.08) * (spots[1] - spots[0])
                for arm, spots in fold.grips.items()
            }
            if (pdist(list(chosen.values())) >= _HANDS_APART).all():
                break
        return chosen

    def _ends(self, fold: Fold) -> tuple[Array, Array]:
        """(2, 3) picks and places. An arm with nothing to do stands by."""
        picks = _STANDBY + self._jitter(0.02)
        places = picks.copy()
        for arm, ideal in self._grips(fold).items():
            if fold.flattens:
                picks[arm] = self._locate_loose(ideal)
                places[arm] = *ideal, TABLE_Z + 2 * THICKNESS
                continue
            picks[arm], places[arm] = self._locate(ideal), self._locate(fold.apply(ideal))
            places[arm, :2] += _SLACK * fold.side * (picks[arm, 2] - TABLE_Z)
            places[arm, 2] += (picks[arm, 2] - TABLE_Z) / 2 + 2 * THICKNESS
            picks[arm, 2] = TABLE_Z - _PRESS
        return picks, places

    def _carry(self, picks: Array, places: Array, pace: float) -> Array:
        """A lift, then an arc that stays short of pulling the crease along."""
        span = float(np.linalg.norm(places - picks, axis=1).max())
        lift = np.clip(0.38 * span, 0.066, 0.094) + self._vary(-0.004, 0.006)
        peak = max(lift + 0.005, span * self._vary(0.26, 0.30))
        inward = span / 2 - np.sqrt(max((span / 2) ** 2 - lift**2, 0)) + 0.018
        lifted = min(inward / span, 0.4)
        steps = 4 + round(span / pace)
        along = np.concatenate([lifted * _eased(3) ** 1.3, lifted + (1 - lifted) * _eased(steps)])
        arc = np.sin(np.pi * along[3:]) ** 0.9 * peak
        rising = along[3:] < 0.5
        heights = np.concatenate([lift * _eased(3), np.where(rising, np.maximum(arc, lift), arc)])
        moving = np.any(places != picks, axis=1, keepdims=True)
        return picks + along[..., None] * (places - picks) + heights[..., None] * moving * _UP

    def _stage(self, fold: Fold, tips: Array) -> Actions:
        picks, places = self._ends(fold)
        arms = list(fold.grips)
        working = np.isin(ARMS, arms)[:, None]
        pace = self._vary(0.055, 0.07)
        hover = picks + working * (0.075 * _UP + self._jitter(0.008))
        travel = float(np.linalg.norm(hover - tips, axis=1).max())
        lag = round(self._vary(-1.4, 1.4)) if len(arms) == 2 else 0
        reach = [_line(tips, hover, 2 + round(travel / pace)), _line(hover, picks, 3)]
        hold = [_line(picks, picks, 2 + abs(lag)), self._carry(picks, places, pace)]
        leave = [_line(places, places, 2), _line(places, places + working * 0.11 * _UP, 3)]
        positions = np.concatenate([*reach, *hold, *leave])
        actions = np.zeros((len(positions), 2, 8))
        actions[:, :, POSITION] = positions
        closes, opens = sum(map(len, reach)), len(positions) - sum(map(len, leave))
        for arm in ARMS:
            actions[:, arm, QUATERNION] = reaching_orientation(arm, positions[:, arm]).as_quat()
        for arm in arms:
            actions[closes + max(0, lag if arm else -lag) : opens, arm, GRIPPER] = 1
        return actions
