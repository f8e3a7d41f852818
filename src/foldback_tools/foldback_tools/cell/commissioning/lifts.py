"""The fourth step: held and empty lifts, which measure the monitor and fit it if need be."""

from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import ARM_NAMES, ARMS, LEFT, RIGHT, Array, Observation
from foldback_core.verdicts import names_of
from foldback_monitor.lifts import Lift, lift_of
from foldback_monitor.monitor import GraspMonitor
from foldback_tools.cell.commissioning.cloth import (
    OVERHEAD,
    lay_towel,
    look_at_towel,
    over_pinches,
    pick_depth,
    sides_of,
)
from foldback_tools.cell.commissioning.monitor_fit import fit_monitor
from foldback_tools.cell.commissioning.operator import Operator, Question
from foldback_tools.cell.commissioning.record import Result
from foldback_tools.cell.commissioning.rig import UP, Mover, Rig, moving

_MOST_MISSED = 0.05
"""Of the empty lifts, those that the monitor may take for held."""
_MOST_FALSE_ALARMS = 0.1
"""Of the held lifts, those that it may take for empty."""
_ROUNDS = (ARMS, (LEFT,), (), (RIGHT,))
"""The hands that pinch in each. The others close on air."""
_SPARE_ROUNDS = 2.0
"""It gives up after this many times the rounds that it should need."""
_AIR = 0.025
"""An empty hand closes this high, m."""
_RELEASE = 0.012
"""m"""
_HEIGHTS = (0.08, 0.12)
"""Of a lift, m."""
_ADVANCES = (0.02, 0.06)
"""Of a lift over the cloth, as at the start of a fold, m."""
_MOST_SLIDE = 0.04
"""Of a pinch from the corner, m."""


@dataclass
class _Tally:
    lifts: list[Lift] = field(default_factory=list)
    missed: int = 0
    false_alarms: int = 0
    unseen: int = 0

    def count(self, held: bool) -> int:
        return sum(lift.held == held for lift in self.lifts)

    @property
    def is_good(self) -> bool:
        return self.missed <= _MOST_MISSED * self.count(
            False
        ) and self.false_alarms <= _MOST_FALSE_ALARMS * self.count(True)

    def as_dict(self) -> dict[str, int]:
        counts = {"held": self.count(True), "empty": self.count(False), "unseen": self.unseen}
        return counts | {"missed": self.missed, "false_alarms": self.false_alarms}

    def __str__(self) -> str:
        return (
            f"missed {self.missed} of {self.count(False)} empty lifts, and raised a false alarm in "
            f"{self.false_alarms} of {self.count(True)} held ones"
        )


def check_lifts(
    rig: Rig, cell: Cell, operator: Operator, monitor: Path | None, count: int, fitted: Path
) -> Result:
    """Measure on `count` lifts of each kind. If `mended`, a better monitor is in `fitted`.

    That one has been measured on as many new lifts.
    """
    rng = np.random.default_rng(0)
    first = _measure(rig, cell, operator, GraspMonitor(monitor), count, rng)
    if first.is_good:
        return Result(status="passed", detail=f"the monitor {first}", found=first.as_dict())
    fit_monitor(first.lifts, fitted)
    why = f"The monitor {first}, so it has been fitted to them. "
    second = _measure(rig, cell, operator, GraspMonitor(fitted), count, rng, why)
    detail = f"the monitor {first}. Fitted to those, it {second}"
    found = second.as_dict() | {"before_fitting": first.as_dict()}
    if second.is_good:
        return Result(status="mended", detail=detail, found=found)
    detail += "; move the camera so that it sees under the fingertips, or fit slimmer fingers"
    return Result(status="failed", detail=detail, error_code=ErrorCode.BAD_MODEL.name, found=found)


def _measure(
    rig: Rig,
    cell: Cell,
    operator: Operator,
    monitor: GraspMonitor,
    count: int,
    rng: np.random.Generator,
    why: str = "",
) -> _Tally:
    operator.do(lay_towel(f"{why}The hands will lift about {count} times, with it and without."))
    tally, rounds = _Tally(), cycle(_ROUNDS)
    with moving(rig, cell, operator) as mover:
        for number in range(int(_SPARE_ROUNDS * count)):
            if not number % len(_ROUNDS):
                towel = look_at_towel(mover)
            sides = list(sides_of(towel, rng.uniform(0, _MOST_SLIDE)))
            if number // len(_ROUNDS) % 2:
                sides[:2] = sides[1::-1]
            pinches = np.array([*over_pinches(mover, sides, ARMS).values()])
            forward = np.array(towel.centroid.coords[0]) - pinches[:, :2].mean(axis=0)
            shift = np.append(
                rng.uniform(*_ADVANCES) * forward / np.linalg.norm(forward), rng.uniform(*_HEIGHTS)
            )
            pinching = ARMS if tally.count(False) >= count else next(rounds)
            _judge(tally, monitor, *_lift(mover, operator, pinches, shift, pinching))
            if min(tally.count(True), tally.count(False)) >= count:
                mover.arms.home()
                return tally
        mover.arms.home()
    if tally.unseen > count / 2:
        raise FoldBackError(
            ErrorCode.VIEW_BLOCKED,
            f"the camera could not see the fingertips in {tally.unseen} lifts; move it so that it "
            "sees under them, and run `foldback calibrate`",
        )
    raise FoldBackError(
        ErrorCode.GRIPPER_FAULT,
        f"{tally.count(True)} lifts held the towel and {tally.count(False)} did not, where "
        f"{count} of each are needed; see that the fingers close fully, and that their pads grip",
    )


def _lift(
    mover: Mover, operator: Operator, pinches: Array, shift: Array, pinching: tuple[int, ...]
) -> tuple[Observation, Observation, tuple[int, ...]]:
    """The views before and after, and the hands that the operator saw hold the towel."""
    heights = np.where(np.isin(ARMS, pinching), -pick_depth(mover.cell), _AIR)
    before = mover.look()
    mover.go(pinches + np.outer(heights, UP), closing=ARMS)
    mover.go(pinches + shift)
    after, holding = mover.look(), _holding(operator, pinching)
    mover.go(pinches + _RELEASE * UP, closing=())
    mover.go(pinches + OVERHEAD * UP)
    return before, after, holding


def _holding(operator: Operator, meant: tuple[int, ...]) -> tuple[int, ...]:
    """One question if it went as it was meant to, and else one more for each hand."""
    texts = {0: "Are both hands empty?", 2: "Do both hands hold the towel?"}
    text = texts.get(len(meant), f"Does only the {names_of(meant)} hand hold the towel?")
    if operator.confirm(Question("holds_alone", text, meant)):
        return meant
    questions = (Question("holds", f"Does the {ARM_NAMES[a]} hand hold it?", (a,)) for a in ARMS)
    return tuple(question.arms[0] for question in questions if operator.confirm(question))


def _judge(
    tally: _Tally,
    monitor: GraspMonitor,
    before: Observation,
    after: Observation,
    holding: tuple[int, ...],
) -> None:
    for arm in ARMS:
        try:
            (verdict,) = monitor.judge(before, after, (arm,))
        except FoldBackError as error:
            if error.code != ErrorCode.VIEW_BLOCKED:
                raise
            tally.unseen += 1
            continue
        tally.lifts.append(lift_of(before, after, arm, held := arm in holding))
        tally.missed += verdict.verified and not held
        tally.false_alarms += held and not verdict.verified
