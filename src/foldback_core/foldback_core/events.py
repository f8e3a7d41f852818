"""What the fold loop tells its observers, and how a fold ends."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from foldback_core.errors import ErrorCode
from foldback_core.types import (
    ARM_NAMES,
    Checkpoint,
    Failure,
    Inspection,
    KeyAction,
    Observation,
    Plan,
    Preparation,
    Repair,
    Verdict,
)

EventKind: TypeAlias = Literal[
    "started",
    "observed",
    "planned",
    "refined",
    "moved",
    "judged",
    "watched",
    "rolled_back",
    "repaired",
    "stage_done",
    "parking",
    "finished",
    "preparing",
    "recognised",
    "inspected",
    "mending",
    "verdict",
]
ROUTINE = frozenset({"observed", "refined", "moved", "watched"})
"""The kinds of event that come many times a stage and say only that all goes on."""


@dataclass(frozen=True, eq=False)
class Event:
    """One thing that happened, with the fold's progress and the plan as they then stood."""

    kind: EventKind
    stamp: float
    message: str
    stage: int
    """The stage under way, from 1; 0 before there is a plan."""
    stages: int
    retries: int
    plan: Plan | None = None
    key_actions: tuple[KeyAction, ...] = ()
    """All of the plan's."""
    key_action: KeyAction | None = None
    """The one under way or next."""
    observation: Observation | None = None
    """On `observed`."""
    verdicts: tuple[Verdict, ...] = ()
    """On `judged` and `watched`."""
    failure: Failure | None = None
    """On `rolled_back` and `repaired`."""
    repair: Repair | None = None
    """On `repaired`."""
    code: ErrorCode = ErrorCode.NONE
    """On `finished`."""
    preparation: Preparation | None = None
    """On `preparing` and `recognised`."""
    inspection: Inspection | None = None
    """On `inspected` for a stage and `verdict` for the fold; on `planned`, what is to come."""

    def summary(self) -> dict[str, Any]:
        """The event without its arrays, ready for JSON."""
        summary: dict[str, Any] = {
            "kind": self.kind,
            "time": round(self.stamp, 3),
            "stage": self.stage,
            "retries": self.retries,
            "message": self.message,
        }
        if self.verdicts:
            summary["verdicts"] = [
                {
                    "arm": ARM_NAMES[verdict.arm],
                    "probability": round(verdict.probability, 4),
                    "verified": verdict.verified,
                }
                for verdict in self.verdicts
            ]
        if self.kind in ("inspected", "verdict") and self.inspection:
            summary |= {"neat": self.inspection.neat, "quality": round(self.inspection.quality, 3)}
        return summary


Observer: TypeAlias = Callable[[Event], None]


@dataclass(frozen=True)
class Outcome:
    """How the loop ended."""

    code: ErrorCode
    message: str
    stages_completed: int
    stages_planned: int
    retries: int
    checkpoint: Checkpoint | None = field(default=None, repr=False, compare=False)
    """Of a fold that can be resumed. It stays in the process that ran the loop."""
    judged_neat: bool = False
    """The inspector's verdict. It is false if there was none to give."""
    quality: float = 0.0
    """From 0 to 1, and at least 0.5 if it is judged neat."""
    garment: str = ""
    """The category that was folded, as it was given or recognised."""
    folded_size: tuple[float, float] = (0.0, 0.0)
    """The sides of the fold as the camera saw it, the shorter first; zeros with no verdict."""

    @property
    def ran_to_its_end(self) -> bool:
        return self.code in (ErrorCode.NONE, ErrorCode.UNTIDY)
