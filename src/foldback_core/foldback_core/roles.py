"""The interfaces that the fold loop talks to, local or remote.

Every call returns within a deadline or raises `FoldBackError`.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from foldback_core.cell import Cell
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import (
    Actions,
    Aim,
    Cloud,
    Failure,
    Inspection,
    Observation,
    Plan,
    Preparation,
    Repair,
    RobotState,
    Verdict,
)


class CloudSource(Protocol):
    """Beneath the camera: a topic, the ZED SDK or the simulator."""

    def grab(self, after: float) -> Cloud:
        """A cloud captured, allowing for latency, no earlier than `after`."""


class Camera(Protocol):
    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        """Ingest a cloud captured after `state`, in which the arms still are."""


class Planner(Protocol):
    """Keeps nothing between calls: plans and failures travel as values."""

    def ingest_settings(self, task: Task) -> IngestSettings:
        """How this garment's model wants its clouds. It is asked before the first view.

        For `auto` it is asked about each category until it accepts one, and again once the garment
        is recognised.
        """

    def plan(self, task: Task, observation: Observation) -> Plan:
        """Plan the whole fold. The executor checks all of it before anything moves."""

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        """Plan on from the cursor, for a garment that lay as in `before` and has been moved."""

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        """Improve the steps from the cursor on, keeping the order of the key actions.

        It is called before and after each Pick and Place, and may return the plan unchanged.
        """

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        """Find another way to make a failed Pick. The cursor is at the start of its window.

        The new plan must keep the steps before `plan.verified`, and the order of the key actions.
        """


MakePlanner = Callable[[Cell, Path | None], Planner]
"""From the cell, and the folder of a model if one was given."""


class Monitor(Protocol):
    def judge(
        self, before: Observation, after: Observation, arms: tuple[int, ...]
    ) -> tuple[Verdict, ...]:
        """Judge each arm's grasp. Raises `VIEW_BLOCKED` rather than guess."""


class Executor(Protocol):
    """Motions return once the arms have settled, with the state that they settled in."""

    def begin(self) -> RobotState:
        """Refuse unless a fold may start: robot ready, and no cloth held. Does not move."""

    def state(self) -> RobotState:
        """Measure the arms."""

    def check(self, actions: Actions) -> None:
        """Raise `MOTION_REFUSED` if `execute` would, without moving."""

    def execute(self, actions: Actions, record: bool = False) -> RobotState:
        """Check a whole motion, then run it. A gripper changes on arriving at its step's pose.

        With `record`, the motion is kept for a rollback.
        """

    def roll_back(self, release: tuple[int, ...]) -> RobotState:
        """Open the grippers of `release`, then play the last recorded motion backwards."""

    def home(self) -> RobotState:
        """Move both empty hands to the home pose, by a checked motion."""


@runtime_checkable
class AvoidsObstacles(Protocol):
    """Optional, of an executor. The loop shows it every view."""

    def see(self, view: Observation) -> bool:
        """Keep later motions clear of the view's obstacles, and from now on watch the workspace.

        Returns whether it wants another view, since an obstacle counts once two of three show it.
        """


@runtime_checkable
class SpreadsCloth(Protocol):
    """Optional, of an executor that limits how far two hands may pull cloth apart."""

    def allow_span(self, span: float) -> None:
        """Until they next go home, let the hands part to this many metres while they hold cloth.

        It is the distance between two picks on the flat garment, which in a heap lie nearer.
        """


class Preparer(Protocol):
    """Optional. Like the planner, it keeps nothing between calls."""

    def prepare(
        self, task: Task, observation: Observation, aim: Aim, done: Sequence[Preparation]
    ) -> Preparation:
        """What to do next, after those `done` in this fold. The arms are at home.

        Raises, saying what it saw, if the garment needs more than it can do.
        """


class Inspector(Protocol):
    """Optional."""

    def inspect(
        self, before: Inspection | None, actions: Actions, observation: Observation
    ) -> Inspection:
        """Judge what `actions` have made of the garment since `before`.

        Without `before`, they are still to come: say what they should make of it as it lies.
        """
