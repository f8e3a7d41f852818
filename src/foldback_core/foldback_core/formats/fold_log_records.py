"""The lines of a fold's log. Positions are metres in `base`, to the millimetre."""

from typing import Annotated, Any, Final, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from foldback_core.events import Event
from foldback_core.types import (
    ARMS,
    POSITION,
    Array,
    Candidate,
    Inspection,
    Observation,
    Plan,
    Verdict,
)

VERSION: Final = 1

COLORS = {
    "garment": "#8e7cc3",
    "other": "#b8b8b8",
    "robot": "#c98a8a",
    "obstacles": "#ff6d00",
    "verified": "#009e73",
    "tentative": "#e69f00",
    "editable": "#3c9ad6",
    "failed": "#d5301e",
    "before": "#909090",
    "pick": "#cc79a7",
    "place": "#a08a4a",
    "chosen": "#009e73",
    "valid": "#3c9ad6",
    "rejected": "#d5301e",
    "expected": "#56b4e9",
    "landmark": "#f0a0d0",
}
"""How the parts of an entry are drawn, in rviz and in a report alike."""

_Arm: TypeAlias = Literal[0, 1]
_Point: TypeAlias = tuple[float, float, float]
_Hand: TypeAlias = Annotated[list[float], Field(min_length=8, max_length=8)]
_MOST_CONTEXT = 4096
_KEPT_POINTS = 700
_SCORED_POINTS = 4096


class _Record(BaseModel):
    """Unknown keys are ignored, so that adding one needs no new version."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Header(_Record):
    format: Literal["foldback-log"]
    version: Literal[1]
    started: str
    """In UTC."""
    task: dict[str, Any]
    """Every setting of the fold."""
    exclusion_radius: float
    simulated: bool = False


class ObservationRecord(_Record):
    """A thinned observation."""

    garment: list[_Point]
    """Up to 700 points."""
    other: list[_Point]
    """Up to 350 points of the rest of the sampled cloud, and as many of the `robot`."""
    robot: list[_Point]
    obstacles: list[_Point] = []


class PhotoRecord(_Record):
    """A square photograph from above, with the robot below it."""

    jpeg: str = Field(pattern=r"^[A-Za-z0-9+/]+=*$")
    """In base 64."""
    corner: tuple[float, float]
    """The x and y of its top left corner, which are its greatest."""
    side: float = Field(gt=0)


class ViewRecord(_Record):
    """Part of a view, in the detail that training needs."""

    points: str
    """Up to 2,500. Each is three little-endian 16-bit counts of 0.1 mm, and all are in base 64."""
    robot: str = ""
    """The robot's points, likewise."""
    hands: tuple[_Hand, _Hand]
    """Each fingertip's position, its quaternion, and the gripper."""
    table: _Point
    """The table's plane: z = table . (x, y, 1)."""
    viewpoint: _Point


class KeyPoint(_Record):
    """One arm's share of a key action, whose window is steps `start` up to `stop`."""

    kind: Literal["pick", "place"]
    arm: _Arm
    step: int
    start: int
    stop: int
    position: _Point


class PlanRecord(_Record):
    paths: tuple[list[_Point], list[_Point]]
    cursor: int
    verified: int
    confidence: tuple[list[float], list[float]]
    key_points: list[KeyPoint]
    costs: dict[str, float] = {}
    context: list[float] = []
    """The planner's memory of the fold, on `stage_done`. Ours has the outline and the creases."""

    def parts(self, arm: int) -> dict[str, list[_Point]]:
        """An arm's path, cut into three lines that join end to end."""
        path, verified, cursor = self.paths[arm], self.verified, self.cursor
        return {
            "verified": path[:verified],
            "tentative": path[max(verified - 1, 0) : cursor],
            "editable": path[max(cursor - 1, 0) :],
        }


class VerdictRecord(_Record):
    arm: _Arm
    probability: float
    verified: bool
    before: list[_Point]
    after: list[_Point]
    views: tuple[ViewRecord, ViewRecord] | None = None
    """Those two crops in full, on `judged`."""


class CandidateRecord(_Record):
    """A repair's candidate. One that was rejected before scoring has no score."""

    picks: list[_Point]
    score: float | None
    outcome: str
    costs: dict[str, float] = {}

    @property
    def status(self) -> str:
        return self.outcome if self.outcome in ("chosen", "valid") else "rejected"


class InspectionRecord(_Record):
    neat: bool
    quality: float
    expected: list[tuple[float, float]]
    creases: list[tuple[tuple[float, float], tuple[float, float]]]
    """Each one's ends, as wide apart as the flat garment is along it."""


class Entry(_Record):
    """One event. Arm 0 is the left."""

    kind: str
    time: float
    """Seconds, on the node's clock."""
    message: str
    stage: int
    retries: int
    code: str = "NONE"
    """The error code's name, on `finished`."""
    seen: ObservationRecord | None = None
    """On `observed`."""
    photo: PhotoRecord | None = None
    """Of the latest view: the first, and those that were planned on, inspected or last."""
    view: ViewRecord | None = None
    """The garment's points in the latest view, on `planned`, `inspected` and `verdict`."""
    plan: PlanRecord | None = None
    """On all but `observed`, once there is a plan."""
    verdicts: list[VerdictRecord] = []
    """On `judged` and `watched`."""
    failed_picks: list[tuple[float, float]] = []
    """The x and y of each pick that has failed so far, on `rolled_back` and `repaired`."""
    candidates: list[CandidateRecord] = []
    """On `repaired`."""
    last_garment: list[_Point] = []
    """Up to 4,096 points of the last view, on `finished`. Without it, `score` uses `seen`."""
    inspection: InspectionRecord | None = None
    """On `inspected` and `verdict`; on `planned`, what is to come."""
    garment: str = ""
    """The category, on `recognised`."""
    landmarks: list[_Point] = []
    motion: list[list[_Point]] = []
    """Each arm's path in a scripted motion."""

    @property
    def judged_neat(self) -> bool:
        return bool(self.inspection and self.inspection.neat)


def _listed(rows: Array, limit: int | None = None) -> Any:
    """The finite rows, thinned evenly to `limit`."""
    rows = rows[np.isfinite(rows).all(axis=1)].astype(float)
    if limit is not None and len(rows) > limit:
        rows = rows[np.linspace(0, len(rows) - 1, limit).astype(int)]
    return rows.round(3).tolist()


def _seen(view: Observation) -> ObservationRecord:
    return ObservationRecord(
        garment=_listed(view.garment_points, _KEPT_POINTS),
        other=_listed(view.points[~view.garment], _KEPT_POINTS // 2),
        robot=_listed(view.robot, _KEPT_POINTS // 2),
        obstacles=_listed(view.obstacles, _KEPT_POINTS),
    )


def _planned(plan: Plan, event: Event) -> PlanRecord:
    # Even a plan that the executor is about to refuse as not finite belongs in the log.
    positions = np.nan_to_num(plan.actions[..., POSITION], posinf=0, neginf=0)
    paths = [_listed(positions[:, arm]) for arm in ARMS]
    key_points = [
        {**vars(key), "arm": arm, "step": step, "position": paths[arm][step]}
        for key in event.key_actions
        for arm, step in zip(key.arms, key.steps, strict=True)
    ]
    confidence = _listed(np.nan_to_num(plan.confidence))
    parts = {
        "paths": paths,
        "confidence": confidence,
        "key_points": key_points,
        "costs": plan.costs,
    }
    if event.kind == "stage_done" and plan.context.size <= _MOST_CONTEXT:
        parts["context"] = np.nan_to_num(plan.context).ravel().tolist()
    return PlanRecord.model_validate({**parts, "cursor": plan.cursor, "verified": plan.verified})


def _judged(verdict: Verdict) -> VerdictRecord:
    crops = {name: _listed(getattr(verdict, name), _KEPT_POINTS) for name in ("before", "after")}
    return VerdictRecord.model_validate(
        {**vars(verdict), "verified": bool(verdict.verified), **crops}
    )


def _tried(candidate: Candidate) -> CandidateRecord:
    score = round(float(candidate.score), 4) if np.isfinite(candidate.score) else None
    picks, costs = _listed(candidate.picks), candidate.costs
    return CandidateRecord(picks=picks, score=score, outcome=candidate.outcome, costs=costs)


def _inspected(found: Inspection) -> InspectionRecord:
    creases, points = [], found.flat
    for point, outward in found.creases:
        along, beyond = outward[::-1] * (1, -1), (points - point) @ outward
        flap = (points[beyond > 0] - point) @ along
        creases.append(
            _listed(point + np.outer([min(flap, default=0), max(flap, default=0)], along))
        )
        points = points - 2 * np.outer(np.maximum(beyond, 0), outward)
    quality, expected = round(float(found.quality), 3), _listed(found.expected)
    return InspectionRecord(neat=found.neat, quality=quality, expected=expected, creases=creases)


def entry_of(event: Event, last_view: Observation | None = None) -> Entry:
    """What the log keeps of an event. The last one has the garment of `last_view`, for scoring."""
    scored = last_view.garment_points if last_view and event.kind == "finished" else None
    step = event.preparation
    return Entry(
        kind=event.kind,
        time=round(event.stamp, 3),
        message=event.message,
        stage=event.stage,
        retries=event.retries,
        code=event.code.name,
        seen=_seen(event.observation) if event.observation else None,
        plan=_planned(event.plan, event) if event.plan and event.kind != "observed" else None,
        verdicts=[_judged(verdict) for verdict in event.verdicts],
        failed_picks=_listed(np.vstack(event.failure.memory)) if event.failure else [],
        candidates=[_tried(each) for each in event.repair.candidates] if event.repair else [],
        last_garment=[] if scored is None else _listed(scored, _SCORED_POINTS),
        inspection=_inspected(event.inspection) if event.inspection else None,
        garment=step.garment if step and event.kind == "recognised" else "",
        landmarks=_listed(step.landmarks) if step and event.kind == "recognised" else [],
        motion=[_listed(step.actions[:, arm, POSITION]) for arm in ARMS if len(step.actions)]
        if step
        else [],
    )
