"""Which of its garment's known folds a plan is, and how doubtful."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Actions, Array
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.expectation import Carry, Expectation, carries_of, footprint
from foldback_garments.folds.strategies import sleeve_reach, strategies_of
from foldback_garments.outline import turned
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.staged.landmark_frame import LandmarkFrame

MOST_MISS = 0.07
"""A place that is farther from a known fold's is meant otherwise, and is left alone."""
_UP_THE_SLEEVE, _LONGEST_LEFT_OUT, _OVERHANG = 0.12, 0.04, 0.135


@dataclass(frozen=True, eq=False)
class Flap:
    """The carries of a stage that turns cloth over, in the frame less the drags before it."""

    index: int
    carries: list[Carry]
    shift: Array


def _flaps(actions: Actions, frame: LandmarkFrame) -> list[Flap]:
    flaps, shift = [], np.zeros(2)
    expected = Expectation(frame.edge, np.zeros((0, 2, 2)))
    for index, stage in enumerate(carries_of(actions)):
        carries = [
            Carry(arm, *(turned(np.array(ends) - frame.centre, -frame.yaw) - shift))
            for arm, *ends in stage
        ]
        if expected.folds(carries):
            flaps.append(Flap(index, carries, shift))
            expected = expected.after(carries)
        elif len(carries) == 2:
            shift = shift + np.mean([carry.place - carry.pick for carry in carries], axis=0)
    return flaps


def crease_of(carry: Carry, stage: Stage) -> Crease:
    return min(stage.creases, key=lambda crease: crease.outward @ carry.forward)


def _miss(flaps: list[Flap], strategy: Strategy) -> float:
    """The worst of any place's."""
    pairs = list(zip(flaps, strategy.stages, strict=False))
    if len(flaps) != len(strategy.stages) or any(len(f.carries) < len(s.creases) for f, s in pairs):
        return np.inf
    misses = [crease_of(c, s).fold(c.pick) - c.place for flap, s in pairs for c in flap.carries]
    return float(np.linalg.norm(misses, axis=1).max())


class Reading:
    """`strategy` is None if the garment was not recognised, or the plan is of no known fold."""

    def __init__(self, actions: Actions, frame: GarmentFrame) -> None:
        self.actions = actions
        self._flaps: list[Flap] = []
        self.strategy: Strategy | None = None
        if isinstance(frame, LandmarkFrame) and len(frame.edge):
            self.frame, self._flaps = frame, _flaps(actions, frame)
            nearest = min(strategies_of(frame.outline), key=lambda each: _miss(self._flaps, each))
            self.strategy = nearest if _miss(self._flaps, nearest) < MOST_MISS else None

    @property
    def doubt(self) -> float:
        """Over 1 if it leaves a cuff or a shoulder behind, and without bound if it mixes two folds
        of a known garment, or has an idle stage."""
        if self.strategy is None:
            return np.inf if self._flaps else 0.0
        picks = len(find_key_actions(self.actions, KeyActionSettings())) // 2
        if len([*carries_of(self.actions)]) < picks:
            return np.inf
        outline = self.frame.outline
        shares = [self.overhang(flap.index) for flap in self._flaps]
        if self.frame.family == "top" and len(self.strategy.stages) == 2:
            shares.append(sleeve_reach(outline) / _LONGEST_LEFT_OUT)
        cuffs = [point for name, point in outline.landmarks.items() if name.startswith("cuff")]
        for flap, stage in zip(self._flaps, self.strategy.stages, strict=True):
            if stage.kind == "long-sleeve":
                shares.append(cdist([c.pick for c in flap.carries], cuffs).min() / _UP_THE_SLEEVE)
        return max(shares)

    @property
    def picks_bare_table(self) -> bool:
        """Whether a hand would pick where the stages before it have left no cloth."""
        if not self._flaps:
            return False
        expected = Expectation(self.frame.edge, np.zeros((0, 2, 2)))
        for flap in self._flaps:
            picks = shapely.points([carry.pick for carry in flap.carries])
            if shapely.distance(expected.shape, picks).max() > MOST_MISS:
                return True
            expected = expected.after(flap.carries)
        return False

    def overhang(self, index: int) -> float:
        """If that stage halves a top first: how much of the flap is outside the hands, over the
        most that will turn with it."""
        for flap, stage, layers in self.stage(index):
            if stage.kind == "first-half" and self.frame.family == "top":
                (crease,) = stage.creases
                ends = shapely.get_coordinates(crease.split(footprint(layers))[1]) @ crease.along
                hands = np.array([carry.pick for carry in flap.carries]) @ crease.along
                return float(max(ends.max() - hands.max(), hands.min() - ends.min())) / _OVERHANG
        return 0.0

    def stage(self, index: int) -> Iterator[tuple[Flap, Stage, list[shapely.Geometry]]]:
        """That stage of the plan and the layers before it, if it turns cloth over."""
        if self.strategy:
            stages = zip(self._flaps, self.strategy.stages, self.strategy.layers, strict=False)
            yield from (each for each in stages if each[0].index == index)
