"""A route: the moves by which two hands follow a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from foldback_core.types import Actions, Array
from foldback_garments.folds.creases import Crease, Strategy
from foldback_garments.routes.goals import MoveKind, StageGoal
from foldback_garments.routes.grips import Grip
from foldback_garments.routes.paths import Ends, Shapes, stage_actions

HANDS_APART = 0.10  # m, the least between two hands' picks
_SLIDE_ODDS = 0.45  # that a varied pick lies beside the best place
_SLIDE_SCALE = 0.025  # m, the mean of such a slide beyond the least
_LEAST_SLIDE = 0.015  # m
_MOST_SLIDE = 0.12  # m
_LEFT_BEYOND = 0.008  # m nearer the crease, at which a slide is e times less likely
_SLIDE_TRIES = 4
_SLIDE_DRAWS = 3
_LEAST_SPAN = 0.085  # m from a slid pick to its place


@dataclass(frozen=True, eq=False)
class Move:
    """One stage, as the arms make it."""

    kind: MoveKind
    goal: StageGoal
    grips: Mapping[int, Grip]
    creases: Mapping[int, Crease] = field(default_factory=dict)
    """Each arm's. A drag has none."""
    further: float = 0.0
    """How far beyond their usual places the hands go."""

    @property
    def holds_its_flaps(self) -> bool:
        """False if a grip lies short of its crease, as on a flap too narrow to pinch."""
        return all(
            crease.beyond(self.grips[arm].point()) > 0 for arm, crease in self.creases.items()
        )

    def picks(self, rng: np.random.Generator | None = None) -> dict[int, Array]:
        """Each arm's, in flat coordinates. With `rng` some lie beside the best, as a retry must."""
        for _ in range(_SLIDE_DRAWS):
            if rng is None or self.kind == "flatten":
                break
            flaps = (self.creases.get(arm) or self.goal.flaps[0] for arm in self.grips)
            slid = {
                a: _varied(self.grips[a], f, rng) for a, f in zip(self.grips, flaps, strict=True)
            }
            points = np.array(list(slid.values()))
            apart = np.linalg.norm(points[0] - points[-1]) if len(points) == 2 else np.inf
            spans = np.linalg.norm(self.apply(points) - points, axis=1)
            if apart > HANDS_APART and not (self.creases and spans.min() < _LEAST_SPAN):
                return slid
        return {arm: grip.point() for arm, grip in self.grips.items()}

    def actions(self, tips: Array, ends: Mapping[int, Ends], shapes: Shapes) -> Actions:
        """See `stage_actions`."""
        shape = shapes[self.kind]
        stack = max(self.goal.stack_under_flap - 1, 0)
        parting = self.kind == "long-sleeve" and len(ends) == 2
        changes = {
            "shortfall": shape.shortfall - self.further - shape.stack_gain * stack,
            "peak": shape.thick_peak if self.creases and self.goal.flap_layers > 2 else shape.peak,
            "release": shape.release + shape.release_gain * stack,
        }
        one_flap = len(set(self.creases.values())) < 2
        return stage_actions(tips, ends, shape.model_copy(update=changes), one_flap, parting)

    def apply(self, points: Array) -> Array:
        """Where it takes flat points."""
        return self.goal.apply(points)


def _varied(grip: Grip, flap: Crease, rng: np.random.Generator) -> Array:
    """Cloth that is left beyond the hand flops back, so a pick seldom slides toward the crease."""
    best = grip.point()
    for _ in range(_SLIDE_TRIES if rng.random() < _SLIDE_ODDS else 0):
        slide = min(_LEAST_SLIDE + rng.exponential(_SLIDE_SCALE), _MOST_SLIDE)
        slid = grip.point(slide * rng.choice([-1, 1]))
        if flap.beyond(best) - flap.beyond(slid) < rng.exponential(_LEFT_BEYOND):
            return slid
    return best


@dataclass(frozen=True, eq=False)
class Route:
    strategy: Strategy
    moves: tuple[Move, ...]
