"""Core's values to messages and back. Clouds cross as float32, all else exactly."""

import json
import math
from array import array
from typing import Any, TypeVar

import numpy as np
from builtin_interfaces.msg import Time
from foldback_msgs import msg
from foldback_msgs.action import Fold

from foldback_core.errors import ErrorCode, bad_input
from foldback_core.events import Event, Outcome
from foldback_core.settings import Settings
from foldback_core.types import (
    Actions,
    Array,
    Candidate,
    Failure,
    Inspection,
    KeyAction,
    Observation,
    Photo,
    Plan,
    Preparation,
    RobotState,
    Verdict,
)

S = TypeVar("S", bound=Settings)

_FOREIGN = 2
"""In an observation's `garment`: a point of something that lies on the garment."""


def _flat(values: Array, code: str) -> array:
    """The one sequence type that messages take without visiting each element."""
    return array(code, np.asarray(values, code).tobytes())


def _shaped(values: Any, name: str, *row: int) -> Array:
    if len(values) % (size := int(np.prod(row))):
        raise bad_input(f"{name} holds {len(values)} numbers, not a multiple of {size}")
    return np.array(values).reshape(-1, *row)


def time_to_msg(seconds: float) -> Time:
    sec, fraction = divmod(float(seconds), 1.0)
    return Time(sec=int(sec), nanosec=min(round(fraction * 1e9), 999_999_999))


def time_from_msg(message: Time) -> float:
    return message.sec + message.nanosec / 1e9


def settings_from_json(cls: type[S], text: str) -> S:
    """The inverse of `model_dump_json`."""
    try:
        return cls.parse(json.loads(text), cls.__name__)
    except json.JSONDecodeError as error:
        raise bad_input(f"{cls.__name__} is not JSON: {error}") from None


def actions_to_msg(actions: Actions) -> array:
    """For a `float64[]` field."""
    return _flat(actions, "d")


def actions_from_msg(values: array) -> Actions:
    return _shaped(values, "actions", 2, 8)


def joints_to_msg(joints: Array, field: str) -> dict[str, Any]:
    """The fields of a message for (2, J) angles. Its fixed `field` has room for Baxter's only."""
    if joints.shape == (2, 7):
        return {field: joints.astype(float).ravel()}
    return {field: np.full(14, np.nan), f"other_{field}": _flat(joints, "d")}


def joints_from_msg(message: Any, field: str) -> Array:
    fixed = getattr(message, field)
    other = getattr(message, f"other_{field}") if np.isnan(fixed).all() else ()
    if len(other) % 2:
        raise bad_input(f"other_{field} holds {len(other)} angles, for two arms")
    return np.array(other or fixed).reshape(2, -1)


def state_to_msg(state: RobotState) -> msg.RobotState:
    return msg.RobotState(
        stamp=time_to_msg(state.stamp),
        **joints_to_msg(state.joints, "joints"),
        hands=state.hands.astype(float).ravel(),
    )


def state_from_msg(message: msg.RobotState) -> RobotState:
    return RobotState(
        time_from_msg(message.stamp),
        joints_from_msg(message, "joints"),
        message.hands.reshape(2, 8),
    )


def observation_to_msg(observation: Observation) -> msg.Observation:
    message = msg.Observation(
        stamp=time_to_msg(observation.stamp),
        state=state_to_msg(observation.state),
        table=np.asarray(observation.table, float),
        viewpoint=np.asarray(observation.viewpoint, float),
        garment_colors=observation.garment_colors,
    )
    message.points = _flat(observation.points, "f")
    foreign = False if observation.foreign is None else observation.foreign
    message.garment = _flat(np.where(foreign, _FOREIGN, observation.garment), "B")
    message.dense = _flat(observation.dense, "f")
    message.robot = _flat(observation.robot, "f")
    message.obstacles = _flat(observation.obstacles, "f")
    message.no_depth = _flat(observation.no_depth, "f")
    if observation.pieces is not None:
        message.pieces = _flat(observation.pieces, "B")
    if observation.image is not None:
        message.image_width = observation.image.shape[1]
        message.image = _flat(observation.image, "B")
    if observation.close_up is not None:
        message.close_up = _flat(observation.close_up, "f")
    return message


def observation_from_msg(message: msg.Observation) -> Observation:
    width, side = message.image_width, math.isqrt(len(message.close_up) // 6)
    foreign = np.array(message.garment) == _FOREIGN
    return Observation(
        stamp=time_from_msg(message.stamp),
        state=state_from_msg(message.state),
        points=_shaped(message.points, "points", 3),
        garment=np.array(message.garment).astype(bool),
        table=message.table,
        dense=_shaped(message.dense, "dense", 3),
        robot=_shaped(message.robot, "robot", 3),
        viewpoint=message.viewpoint,
        image=_shaped(message.image, "image", width, 3) if width else None,
        close_up=_shaped(message.close_up, "close_up", side, 6) if side else None,
        foreign=foreign if foreign.any() else None,
        pieces=np.array(message.pieces) if len(message.pieces) else None,
        obstacles=_shaped(message.obstacles, "obstacles", 3),
        no_depth=_shaped(message.no_depth, "no_depth", 3),
        garment_colors=tuple(message.garment_colors),
    )


def photo_to_msg(photo: Photo | None) -> msg.Photo:
    if photo is None:
        return msg.Photo()
    message = msg.Photo(width=photo.colors.shape[1], projection=photo.projection.ravel())
    message.colors = _flat(photo.colors, "B")
    return message


def photo_from_msg(message: msg.Photo) -> Photo | None:
    if not (message.width and message.colors):
        return None
    colors = _shaped(message.colors, "colors", message.width, 3)
    return Photo(colors, message.projection.reshape(3, 4))


def _cost_fields(costs: dict[str, float]) -> dict[str, Any]:
    return {"cost_names": list(costs), "costs": array("d", costs.values())}


def _costs(message: msg.Plan | msg.Candidate) -> dict[str, float]:
    return dict(zip(message.cost_names, message.costs, strict=False))


def plan_to_msg(plan: Plan) -> msg.Plan:
    return msg.Plan(
        actions=actions_to_msg(plan.actions),
        cursor=int(plan.cursor),
        verified=int(plan.verified),
        tokens=_flat(plan.tokens, "q"),
        confidence=_flat(plan.confidence, "d"),
        context=_flat(plan.context, "d"),
        creases=_flat(plan.creases, "d"),
        **_cost_fields(plan.costs),
    )


def plan_from_msg(message: msg.Plan) -> Plan:
    return Plan(
        actions=actions_from_msg(message.actions),
        cursor=message.cursor,
        verified=message.verified,
        tokens=np.array(message.tokens, np.int64).reshape(2, -1),
        confidence=np.array(message.confidence).reshape(2, -1),
        context=np.array(message.context),
        creases=_shaped(message.creases, "creases", 2, 2),
        costs=_costs(message),
    )


def key_action_to_msg(key: KeyAction) -> msg.KeyAction:
    return msg.KeyAction(
        kind=key.kind,
        arms=array("I", key.arms),
        steps=array("I", key.steps),
        start=int(key.start),
        stop=int(key.stop),
    )


def key_action_from_msg(message: msg.KeyAction) -> KeyAction:
    return KeyAction(
        message.kind, tuple(message.arms), tuple(message.steps), message.start, message.stop
    )


def verdict_to_msg(verdict: Verdict, crops: bool = True) -> msg.Verdict:
    message = msg.Verdict(
        arm=int(verdict.arm),
        probability=float(verdict.probability),
        verified=bool(verdict.verified),
    )
    if crops:
        message.before, message.after = _flat(verdict.before, "f"), _flat(verdict.after, "f")
    return message


def verdict_from_msg(message: msg.Verdict) -> Verdict:
    before, after = _shaped(message.before, "before", 3), _shaped(message.after, "after", 3)
    return Verdict(message.arm, message.probability, message.verified, before, after)


def failure_to_msg(failure: Failure) -> msg.Failure:
    return msg.Failure(
        pick=key_action_to_msg(failure.pick),
        arms=array("I", failure.arms),
        left_memory=_flat(failure.memory[0], "d"),
        right_memory=_flat(failure.memory[1], "d"),
    )


def failure_from_msg(message: msg.Failure) -> Failure:
    memory = _shaped(message.left_memory, "memory", 2), _shaped(message.right_memory, "memory", 2)
    return Failure(key_action_from_msg(message.pick), tuple(message.arms), memory)


def candidate_to_msg(candidate: Candidate) -> msg.Candidate:
    return msg.Candidate(
        picks=candidate.picks.astype(float).ravel(),
        score=float(candidate.score),
        outcome=candidate.outcome,
        **_cost_fields(candidate.costs),
    )


def candidate_from_msg(message: msg.Candidate) -> Candidate:
    return Candidate(message.picks.reshape(2, 3), message.score, message.outcome, _costs(message))


def preparation_to_msg(step: Preparation) -> msg.Preparation:
    return msg.Preparation(
        kind=step.kind,
        garment=step.garment,
        message=step.message,
        area=float(step.area),
        actions=actions_to_msg(step.actions),
        landmarks=_flat(step.landmarks, "d"),
        failed=array("I", step.failed),
        move=step.move,
        restartable=bool(step.restartable),
        creases=_flat(step.creases, "d"),
        disorder=float(step.disorder),
        held=_flat(step.held, "d"),
        span=float(step.span),
    )


def preparation_from_msg(message: msg.Preparation) -> Preparation:
    told = message.kind, message.garment, message.message, message.area
    landmarks = _shaped(message.landmarks, "landmarks", 3)
    actions, failed = actions_from_msg(message.actions), tuple(message.failed)
    later = message.move, message.restartable, _shaped(message.creases, "creases", 2, 2)
    flattening = message.disorder, _shaped(message.held, "held", 2), message.span
    return Preparation(*told, actions, landmarks, failed, *later, *flattening)


def inspection_to_msg(found: Inspection) -> msg.Inspection:
    return msg.Inspection(
        neat=bool(found.neat),
        quality=float(found.quality),
        message=found.message,
        thickness=float(found.thickness),
        size=np.array(found.size, float),
        **{n: _flat(getattr(found, n), "d") for n in ("flat", "creases", "expected", "meant")},
    )


def inspection_from_msg(message: msg.Inspection) -> Inspection:
    return Inspection(
        message.neat,
        message.quality,
        message.message,
        _shaped(message.flat, "flat", 2),
        _shaped(message.creases, "creases", 2, 2),
        _shaped(message.expected, "expected", 2),
        message.thickness,
        _shaped(message.meant, "meant", 2, 2),
        tuple(message.size.tolist()),
    )


def event_to_msg(event: Event) -> msg.Event:
    """The event without its plan, clouds and crops."""
    return msg.Event(
        stamp=time_to_msg(event.stamp),
        kind=event.kind,
        message=event.message,
        stage=event.stage,
        stages=event.stages,
        retries=event.retries,
        key_action=key_action_to_msg(event.key_action) if event.key_action else msg.KeyAction(),
        verdicts=[verdict_to_msg(verdict, crops=False) for verdict in event.verdicts],
        error_code=int(event.code),
        inspection=[inspection_to_msg(event.inspection)] if event.inspection else [],
    )


def event_from_msg(message: msg.Event) -> Event:
    return Event(
        kind=message.kind,
        stamp=time_from_msg(message.stamp),
        message=message.message,
        stage=message.stage,
        stages=message.stages,
        retries=message.retries,
        key_action=key_action_from_msg(message.key_action) if message.key_action.kind else None,
        verdicts=tuple(map(verdict_from_msg, message.verdicts)),
        code=ErrorCode(message.error_code),
        inspection=next(map(inspection_from_msg, message.inspection), None),
    )


def outcome_to_msg(outcome: Outcome) -> Fold.Result:
    return Fold.Result(
        error_code=int(outcome.code),
        error_name=outcome.code.name,
        error_msg=outcome.message,
        stages_completed=outcome.stages_completed,
        stages_planned=outcome.stages_planned,
        retries=outcome.retries,
        judged_neat=outcome.judged_neat,
        quality=float(outcome.quality),
        garment=outcome.garment,
        folded_size=np.array(outcome.folded_size, float),
    )


def outcome_from_msg(result: Fold.Result) -> Outcome:
    return Outcome(
        ErrorCode(result.error_code),
        result.error_msg,
        result.stages_completed,
        result.stages_planned,
        result.retries,
        judged_neat=result.judged_neat,
        quality=result.quality,
        garment=result.garment,
        folded_size=tuple(result.folded_size.tolist()),
    )
