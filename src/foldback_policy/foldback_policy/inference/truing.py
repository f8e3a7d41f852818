"""Reading a plan as one of its garment's known folds, and truing its places to that fold's creases.

The policy chooses the fold, the hands, the picks and the paths. Its places miss by about a
centimetre, and by three after some retries, which is enough to spoil a fold.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Actions, Array, Observation
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.expectation import Carry, Expectation, carries_of, footprint
from foldback_garments.folds.strategies import sleeve_reach, strategies_of
from foldback_garments.outline import turned
from foldback_garments.recognition.alignment import locator
from foldback_policy.network.frame import LEAST_GARMENT_POINTS, GarmentFrame
from foldback_policy.network.staged.landmark_frame import LandmarkFrame

_MOST_MISS = 0.07
"""A place that is farther from a known fold's is meant otherwise, and is left alone."""
_UP_THE_SLEEVE, _LONGEST_LEFT_OUT, _OVERHANG = 0.12, 0.04, 0.135
_BEHIND_THE_TIP, _MOST_SLIDE = 0.03, 0.04
_STEEPER = 0.35
"""A descent's height grows by this, times how far past the middle of its way it is."""
_RAMPS = (0, 1, 1, 0, 0, 0), (0, 0, 0, 1, 1, 0)
"""How much of a pick's shift and of a place's is made, on the way from one to the other."""
_EXACT = np.zeros((2, 2))
_SLEEVES = ("sleeves", "long-sleeve")
_FURTHER_SLEEVE, _FURTHER_BODY, _FURTHER_NECK = 0.009, 0.003, 0.005
_LEAST_CARRY = 0.08
"""A stiff sleeve that is carried less far springs back."""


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


def _to_the_middle(shape: shapely.Polygon, pick: Array, crease: Crease) -> Array:
    """Along the crease. A strip that one hand holds off its middle swings, and lands askew."""
    beside = pick - _BEHIND_THE_TIP * crease.outward
    section = shape & shapely.LineString([beside - crease.along, beside + crease.along])
    if section.is_empty:
        return np.zeros(2)
    off = (shapely.get_coordinates(section.centroid)[0] - beside) @ crease.along
    return np.clip(off, -_MOST_SLIDE, _MOST_SLIDE) * crease.along


def _further(stage: Stage, crease: Crease, held: Array) -> float:
    """How far past its mirror image a top's flap is laid. Its creases and sleeves take up cloth."""
    if stage.kind in _SLEEVES:
        return max(_FURTHER_SLEEVE, _LEAST_CARRY - 2 * float(crease.beyond(held)))
    return _FURTHER_BODY + _FURTHER_NECK * float(crease.outward[1]) * (stage.kind == "first-half")


def _steepen(carry: Array) -> None:
    """Bring a hand down later. Low, a stiff flap shoves the layers beneath it out of the fold."""
    way = carry[-1, :3] - carry[0, :3]
    along = np.clip((carry[:, :2] - carry[0, :2]) @ way[:2] / (way[:2] @ way[:2]), 0, 1)
    carry[:, 2] += (
        _STEEPER * (carry[:, 2] - carry[0, 2] - along * way[2]) * np.maximum(along - 0.5, 0)
    )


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
    def doubt(self) -> float:
        """Over 1 if it leaves a cuff or a shoulder behind, and without bound if it mixes two folds
        of a known garment, or has an idle stage."""
        if self.strategy is None:
            return np.inf if self._flaps else 0.0
        picks = len(find_key_actions(self._actions, KeyActionSettings())) // 2
        if len([*carries_of(self._actions)]) < picks:
            return np.inf
        outline = self._frame.outline
        shares = [self.overhang(flap.index) for flap in self._flaps]
        if self._frame.family == "top" and len(self.strategy.stages) == 2:
            shares.append(sleeve_reach(outline) / _LONGEST_LEFT_OUT)
        cuffs = [point for name, point in outline.landmarks.items() if name.startswith("cuff")]
        for flap, stage in zip(self._flaps, self.strategy.stages, strict=True):
            if stage.kind == "long-sleeve":
                shares.append(cdist([c.pick for c in flap.carries], cuffs).min() / _UP_THE_SLEEVE)
        return max(shares)

    def overhang(self, index: int) -> float:
        """If that stage halves a top first: how much of the flap is outside the hands, over the
        most that will turn with it."""
        for flap, stage, layers in self._stages(index):
            if stage.kind == "first-half" and self._frame.family == "top":
                (crease,) = stage.creases
                ends = shapely.get_coordinates(crease.split(footprint(layers))[1]) @ crease.along
                hands = np.array([carry.pick for carry in flap.carries]) @ crease.along
                return float(max(ends.max() - hands.max(), hands.min() - ends.min())) / _OVERHANG
        return 0.0

    def _stages(self, index: int) -> Iterator[tuple[_Flap, Stage, list[shapely.Geometry]]]:
        """That stage of the plan and the layers before it, if it turns cloth over."""
        if self.strategy:
            stages = zip(self._flaps, self.strategy.stages, self.strategy.layers, strict=False)
            yield from (each for each in stages if each[0].index == index)

    def trued(
        self, cursor: int, view: Observation, centres: bool = False, offsets: Array = _EXACT
    ) -> Actions:
        """The actions. If the next stage turns cloth over, each hand lays its pick's mirror image.

        With `centres`, a hand that carries a flap alone picks at the middle of its end. `offsets`
        are the `hand_offsets`.
        """
        keys = find_key_actions(self._actions, KeyActionSettings())
        index = sum(key.kind == "pick" and min(key.steps) < cursor for key in keys)
        if self.strategy is None or view.garment.sum() < LEAST_GARMENT_POINTS:
            return self._actions
        actions, own = self._actions.copy(), turned(offsets, -self._frame.yaw)
        for flap, stage, layers in self._stages(index):
            pick, place = keys[2 * index : 2 * index + 2]
            closes, opens = min(pick.steps), max(place.steps)
            ramp = (closes - 8, closes - 2, closes, opens - 1, place.stop - 1, place.stop + 7)
            steps = np.arange(cursor, len(actions))
            shares = np.column_stack([np.interp(steps, ramp, each) for each in _RAMPS])
            sighted = [Carry(c.arm, *(np.array(c[1:]) + own[c.arm])) for c in flap.carries]
            misses = self._misses(
                replace(flap, carries=sighted), stage, footprint(layers), view, centres
            )
            for arm, shifts in misses.items():
                actions[cursor:, arm, :2] += shares @ shifts
                if stage.kind == "second-half" and self._frame.family == "top":
                    _steepen(actions[closes : opens + 1, arm])
        return actions

    def _misses(
        self, flap: _Flap, stage: Stage, shape: shapely.Polygon, view: Observation, centres: bool
    ) -> dict[int, Array]:
        """For each hand, (2, 2) how far its pick and its place are to move."""

        def on_table(flat: Array) -> Array:
            return turned(flat + flap.shift, self._frame.yaw) + self._frame.centre

        locate, misses = locator(shapely.transform(shape, on_table), view), {}
        alone = centres and len(flap.carries) == len(stage.creases) and stage.kind not in _SLEEVES
        for carry in flap.carries:
            pick, crease = on_table(carry.pick), _crease(carry, stage)
            held = carry.pick - turned(locate(pick) - pick, -self._frame.yaw)
            slide = _to_the_middle(shape, held, crease) if alone else np.zeros(2)
            further = _further(stage, crease, held) if self._frame.family == "top" else 0.0
            goal = crease.mirror(held + slide) - further * crease.outward
            miss = locate(on_table(goal)) - on_table(carry.place)
            if np.linalg.norm(miss) < _MOST_MISS:
                misses[carry.arm] = np.array([turned(slide, self._frame.yaw), miss])
        return misses
