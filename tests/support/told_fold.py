"""The events of a small fold in which the left hand's first grasp fails."""

from dataclasses import replace

import numpy as np

from foldback_core.errors import ErrorCode
from foldback_core.progress import Progress
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import KeyActionSettings
from foldback_core.types import (
    Candidate,
    Failure,
    Inspection,
    Observation,
    Photo,
    Plan,
    Preparation,
    Repair,
    RobotState,
    Verdict,
)

FAILED_PICK = (0.8, 0.25)


def _plan():
    actions = np.zeros((24, 2, 8))
    actions[..., 0] = np.interp(range(24), [0, 6, 9, 18], [0.7, 0.8, 0.8, 0.55])[:, None]
    actions[..., 1] = (0.25, -0.25)
    actions[..., 2] = np.interp(range(24), [0, 6, 9, 18, 23], [0, -0.14, 0, -0.14, 0])[:, None]
    actions[6:18, :, 7] = 1
    return Plan(actions, confidence=np.tile(np.linspace(0, 1, 6), (2, 1)))


def _photo():
    """Seen from straight above, at 2 mm a pixel: the garment is red, and its far left green."""
    x, y = 0.002 * (np.indices((600, 600)) + 0.5) - np.reshape((0, 0.6), (2, 1, 1))
    colors = np.full((600, 600, 3), 128, np.uint8)
    colors[garment := (abs(x - 0.68) < 0.15) & (abs(y) < 0.27)] = (255, 0, 0)
    colors[garment & (x > 0.68) & (y > 0)] = (0, 255, 0)
    return Photo(colors, np.array([[0, 500, 0, 300], [500, 0, 0, 0], [0, 0, 0, 1]]))


def _observation():
    points = np.random.default_rng(0).uniform((0.4, -0.5, -0.145), (1.0, 0.5, -0.14), (900, 3))
    garment = (np.abs(points[:, :2] - (0.68, 0)) < (0.15, 0.27)).all(axis=1)
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
    table = np.array([0, 0, -0.145])
    return Observation(0.0, state, points, garment, table, points, points[:5], np.ones(3))


def tell(observers, ending="the plan completed", code=ErrorCode.NONE):
    progress, seen = Progress(KeyActionSettings(), observers), _observation()
    progress.emit("started", "folding a towel")
    progress.stamp = 50.0
    progress.emit("observed", "saw it", observation=seen)
    progress.plan = _plan()
    progress.emit("planned", "planned 1 stage")
    progress.stamp, progress.plan = 54.0, replace(progress.plan, verified=2, cursor=10)
    crop = seen.points[:20]
    verdicts = (Verdict(0, 0.03, False, crop, crop[:0]), Verdict(1, 0.98, True, crop, crop + 0.05))
    progress.emit("judged", "left grasp failed", verdicts=verdicts)
    failure = Failure(progress.key_actions[0], (0,), (np.array([FAILED_PICK]), np.zeros((0, 2))))
    progress.emit("rolled_back", "rolled back", failure=failure)
    candidates = tuple(
        Candidate(np.array([[0.8, y, -0.14], [np.nan] * 3]), score, outcome)
        for y, score, outcome in [
            (0.2, 0.7, "chosen"),
            (0.1, 0.5, "valid"),
            (0.24, -np.inf, "near"),
        ]
    )
    progress.retries = 1
    repair = Repair(progress.plan, candidates, 1)
    progress.emit("repaired", "chose a retry", failure=failure, repair=repair)
    progress.finish(code, ending)


def tell_inspected(observers, neat, color=True):
    """A fold of one stage that is dragged into place first, and gets a verdict."""
    progress = Progress(KeyActionSettings(), observers)
    seen = replace(_observation(), photo=_photo() if color else None)
    corners = np.array([[0.53, -0.27], [0.83, -0.27], [0.83, 0.27], [0.53, 0.27]])
    marks = np.column_stack([corners, np.full(4, -0.145)])
    ready = Preparation("ready", "towel", "saw a towel", landmarks=marks)
    crease, half = np.array([[[0.68, 0], [1, 0]]]), np.minimum(corners, (0.68, 1))
    found = Inspection(neat, 0.9 if neat else 0.2, "it sticks out", corners, crease, half, 0.002)
    progress.emit("observed", "saw it", observation=seen)
    drag = replace(ready, kind="drag", actions=_plan().actions)
    progress.emit("preparing", "dragging it", preparation=drag)
    progress.emit("recognised", ready.message, preparation=ready)
    progress.plan = _plan()
    progress.emit("planned", "planned 1 stage", inspection=replace(found, neat=True))
    progress.emit("stage_done", "stage 1 done")
    progress.emit("observed", "saw it again", observation=replace(seen))
    progress.emit("inspected", "stage 1: it sticks out", inspection=found)
    progress.emit("verdict", "the fold is judged", inspection=found)
    progress.finish(ErrorCode.NONE if neat else ErrorCode.UNTIDY, "ended")
