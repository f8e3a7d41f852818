"""Logs of a towel's first half, drawn by geometry, in a cell whose hands overshoot."""

from dataclasses import replace

import numpy as np

from foldback_core.formats.fold_log import FoldLog
from foldback_core.progress import Progress
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import KeyActionSettings, Task
from foldback_core.types import Observation, Plan, RobotState, Verdict
from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.outline import turned
from foldback_garments.routes.goals import StageGoal
from foldback_policy.network.fold_frame import FoldFrame
from foldback_policy.network.frame import UNSCALED
from foldback_policy.network.staged.template import CLOSES, OPENS, STEPS

TABLE = np.array([0, 0, -0.145])
CENTRE = np.array([0.68, 0.0])
HALF = np.array([0.17, 0.25])
PICKS = np.array([[0.15, 0.23], [-0.15, 0.23]])


def _view(points, hands=None):
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)) if hands is None else hands)
    garment, eye = np.ones(len(points), bool), np.array([1.2, 0, 1.0])
    return Observation(0.0, state, points, garment, TABLE, points, points[:0], eye)


def _lifts(progress, verified, held):
    """A strip of cloth hangs from each hand that holds some."""
    hands, rng = hands_at(HOME, np.zeros(2)), np.random.default_rng(0)
    hands[:, 2], hands[:, 3:7] = TABLE[2] + 0.01, (1, 0, 0, 0)
    lying = [
        tip + rng.uniform((-0.1, -0.1, -0.01), (0.1, 0.1, -0.008), (300, 3)) for tip in hands[:, :3]
    ]
    progress.emit("observed", "saw it", observation=_view(np.vstack(lying), hands.copy()))
    hands[:, 2], hands[:, 7] = TABLE[2] + 0.08, 1
    hanging = rng.uniform((-0.03, -0.01, -0.08), (0.03, 0.01, 0), (300, 3))
    after = [hands[arm, :3] + hanging if held[arm] else lying[arm] for arm in (0, 1)]
    progress.emit("observed", "saw it", observation=_view(np.vstack(after), hands))
    verdicts = [Verdict(arm, 0.5, verified[arm], lying[arm], after[arm]) for arm in (0, 1)]
    progress.emit("judged", "judged", verdicts=tuple(verdicts))


def write_fold(
    path, overshoots, yaw=0.0, verified=(True, True), held=(True, True), real=False, allowed=(0, 0)
):
    """Each hand lays the flap (2,) so much too far, by a plan that `allowed` for so much."""

    def seen(flat):
        return _view(
            np.column_stack([turned(flat, yaw) + CENTRE, 0 * flat[:, 0] + TABLE[2] + 0.002])
        )

    corners, meant = HALF * [[-1, -1], [1, -1], [1, 1], [-1, 1]], Crease(np.zeros(2), np.eye(2)[1])
    frame = FoldFrame(CENTRE, yaw, UNSCALED, TABLE, "rectangle", corners, np.zeros(0), allowed)
    frame = frame.with_goals([StageGoal.first(corners).then(Stage((meant,)))])
    actions = np.zeros((STEPS, 2, 8))
    actions[..., :2] = turned(PICKS, yaw) + CENTRE
    actions[CLOSES + 4 :, :, :2] = turned(meant.mirror(PICKS), yaw) + CENTRE
    actions[CLOSES:OPENS, :, 7], actions[CLOSES + 1 : OPENS - 1, :, 2] = 1, 0.1
    cloth = np.random.default_rng(0).uniform(-HALF, HALF, (2500, 2))
    ends = PICKS * (1, 0) - np.outer(overshoots, (0, 0.5))
    made = Crease(ends[0], turned(ends[0] - ends[1], np.pi / 2) / np.linalg.norm(ends[0] - ends[1]))

    progress = Progress(KeyActionSettings(), [FoldLog(path, Task(), simulated=not real)])
    progress.emit("observed", "saw it", observation=seen(cloth))
    progress.plan = Plan(actions, context=frame.pack())
    progress.emit("planned", "planned 1 stage")
    _lifts(progress, verified, held)
    progress.plan = replace(progress.plan, cursor=STEPS)
    progress.emit("stage_done", "stage 1 done")
    progress.emit("observed", "saw it", observation=seen(made.fold(cloth)))
    progress.emit("verdict", "judged")
    return path
