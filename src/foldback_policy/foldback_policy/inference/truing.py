"""Reading a plan as one of its garment's known folds, and truing its places to that fold's creases.

The policy chooses the fold, the hands, the picks and the paths. Its places miss by about a
centimetre, and by three after some retries, which is enough to spoil a fold in half.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Actions, Array, Observation
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.expectation import Carry, Expectation, carries_of, footprint
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import turned
from foldback_garments.recognition.alignment import locator
from foldback_policy.network.frame import LEAST_GARMENT_POINTS, GarmentFrame
from foldback_policy.network.staged.landmark_frame import LandmarkFrame

_MOST_MISS = 0.07
"""A place that is farther from a known fold's is meant otherwise, and is left alone."""
_UP_THE_SLEEVE = 0.12
_HALVINGS = ("first-half", "second-half", "ends")


@dataclass(frozen=True, eq=False)
class _Flap:
    """The carries of a stage that turns cloth over, in the frame less the drags before it."""

    index: int
    carries: list[Carry]
    shift: Array


def _flaps(actions: Actions, frame: LandmarkFrame) -> list[_Flap]:
    flaps, shift = [], np.zeros(2)
    expected = Expectation(frame.edge, np.zeros((0, 2, 2)))
    for index, stage in enumerate(carries_of(actions)):
        carries = [
            Carry(arm, *(turned(np.array(ends) - frame.centre, -frame.yaw) - shift))
            for arm, *ends in stage
        ]
        if expected.folds(carries):
            flaps.append(_Flap(index, carries, shift))
            expected = expected.after(carries)
        elif len(carries) == 2:
            shift = shift + np.mean([carry.place - carry.pick for carry in carries], axis=0)
    return flaps


def _crease(carry: Carry, stage: Stage) -> Crease:
    return min(stage.creases, key=lambda crease: crease.outward @ carry.forward)


def _miss(flaps: list[_Flap], strategy: Strategy) -> float:
    """The worst of any place's."""
    pairs = list(zip(flaps, strategy.stages, strict=False))
    if len(flaps) != len(strategy.stages) or any(len(f.carries) < len(s.creases) for f, s in pairs):
        return np.inf
    misses = [_crease(c, s).fold(c.pick) - c.place for flap, s in pairs for c in flap.carries]
    return float(np.linalg.norm(misses, axis=1).max())


class Reading:
    """`strategy` is None if the garment was not recognised, or the plan is of no known fold."""

    def __init__(self, actions: Actions, frame: GarmentFrame) -> None:
        self._actions = actions
        self._flaps: list[_Flap] = []
        self.strategy: Strategy | None = None
        if isinstance(frame, LandmarkFrame) and len(frame.edge):
            self._frame, self._flaps = frame, _flaps(actions, frame)
            nearest = min(strategies_of(frame.outline), key=lambda each: _miss(self._flaps, each))
            self.strategy = nearest if _miss(self._flaps, nearest) < _MOST_MISS else None

    @property
    def is_doubtful(self) -> bool:
        """Whether it mixes two ways of folding a recognised garment, or leaves a cuff behind."""
        if self.strategy is None:
            return bool(self._flaps)
        marks = self._frame.outline.landmarks
        cuffs = np.array([point for name, point in marks.items() if name.startswith("cuff")])
        return any(
            cdist([carry.pick for carry in flap.carries], cuffs).min() > _UP_THE_SLEEVE
            for flap, stage in zip(self._flaps, self.strategy.stages, strict=True)
            if stage.kind == "long-sleeve"
        )

    def trued(self, cursor: int, view: Observation) -> Actions:
        """The actions. If the next stage folds in half, each hand lays its pick's mirror image."""
        keys = find_key_actions(self._actions, KeyActionSettings())
        index = sum(key.kind == "pick" and min(key.steps) < cursor for key in keys)
        if self.strategy is None or view.garment.sum() < LEAST_GARMENT_POINTS:
            return self._actions
        actions = self._actions.copy()
        stages = zip(self._flaps, self.strategy.stages, self.strategy.layers, strict=False)
        for flap, stage, layers in stages:
            if flap.index == index and stage.kind in _HALVINGS:
                pick, place = keys[2 * index : 2 * index + 2]
                ramp = (min(pick.steps), max(place.steps) - 1, place.stop - 1, place.stop + 7)
                shares = np.interp(np.arange(len(actions)), ramp, (0, 1, 1, 0))
                for arm, miss in self._misses(flap, stage, footprint(layers), view).items():
                    actions[:, arm, :2] += np.outer(shares, miss)
        return actions

    def _misses(
        self, flap: _Flap, stage: Stage, shape: shapely.Polygon, view: Observation
    ) -> dict[int, Array]:
        def on_table(flat: Array) -> Array:
            return turned(flat + flap.shift, self._frame.yaw) + self._frame.centre

        locate, misses = locator(shapely.transform(shape, on_table), view), {}
        for carry in flap.carries:
            pick = on_table(carry.pick)
            held = carry.pick - turned(locate(pick) - pick, -self._frame.yaw)
            miss = locate(on_table(_crease(carry, stage).mirror(held))) - on_table(carry.place)
            if np.linalg.norm(miss) < _MOST_MISS:
                misses[carry.arm] = miss
        return misses
