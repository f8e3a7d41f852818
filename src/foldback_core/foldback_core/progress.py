"""Where a fold has got to, and the telling of it to observers."""

from collections.abc import Iterable
from typing import Any

from foldback_core.errors import ErrorCode
from foldback_core.events import Event, EventKind, Observer, Outcome
from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Checkpoint, Inspection, KeyAction, Plan


class Progress:
    """The current plan, its key actions, and the counts that every event carries."""

    def __init__(self, windows: KeyActionSettings, observers: Iterable[Observer]) -> None:
        self._windows = windows
        self._observers = tuple(observers)
        self._plan: Plan | None = None
        self.key_actions: tuple[KeyAction, ...] = ()
        self.stamp = 0.0
        self.retries = 0
        self.stages_completed = 0
        self.checkpoint: Checkpoint | None = None
        self.garment = ""
        self.verdict: Inspection | None = None
        """On the finished fold."""

    def start_over(self) -> None:
        self._plan, self.key_actions, self.stages_completed = None, (), 0
        self.checkpoint = self.verdict = None

    @property
    def plan(self) -> Plan:
        if self._plan is None:
            raise RuntimeError("there is no plan yet")
        return self._plan

    @plan.setter
    def plan(self, plan: Plan) -> None:
        self._plan = plan
        self.key_actions = find_key_actions(plan.actions, self._windows)

    @property
    def stage_ends(self) -> list[int]:
        """For each stage, the step after its last window."""
        return [self.key_actions[stage[-1]].stop for stage in stages_of(self.key_actions)]

    def emit(self, kind: EventKind, message: str, **details: Any) -> None:
        whole = stages_of(self.key_actions)
        # A plan that grows as it goes may end within a stage.
        stages = len(whole) + (sum(map(len, whole)) < len(self.key_actions))
        ahead = (key for key in self.key_actions if key.stop > self.plan.cursor)
        details.setdefault("key_action", next(ahead, None))
        event = Event(
            kind,
            self.stamp,
            message,
            stage=min(self.stages_completed + 1, stages),
            stages=stages,
            retries=self.retries,
            plan=self._plan,
            key_actions=self.key_actions,
            **details,
        )
        for observer in self._observers:
            observer(event)

    def finish(self, code: ErrorCode, message: str) -> Outcome:
        self.emit("finished", message, code=code)
        counts = self.stages_completed, len(self.stage_ends), self.retries
        judged = (self.verdict.neat, self.verdict.quality) if self.verdict else (False, 0.0)
        size = self.verdict.size if self.verdict else (0.0, 0.0)
        return Outcome(code, message, *counts, self.checkpoint, *judged, self.garment, size)
