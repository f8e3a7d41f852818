"""Runs checked motions on the arms, records them, and plays them backwards."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.robot.arms import TICK_SECONDS, Arms
from foldback_core.robot.kinematics import hands_in
from foldback_core.robot.motion import Motion, hand_span, refusal, solve_motion
from foldback_core.types import (
    ARM_NAMES,
    ARMS,
    GRIPPER,
    STEP_SECONDS,
    Actions,
    Array,
    Joints,
    Observation,
    RobotState,
)
from foldback_executor.follower import Follower
from foldback_executor.homing import path_home
from foldback_executor.settings import MotionSettings
from foldback_executor.stream import stream_through
from foldback_executor.workspace.surroundings import Surroundings
from foldback_executor.workspace.watch import Frames

_HOME_KNOT_SECONDS = 0.06
_WIDEST_SPAN = 2.0  # m
_REJOIN_ANGLE = 0.1
_CHECKED_ANGLE = 0.04
"""A recorded motion is checked for obstacles each time that a joint has turned this far, rad."""


def _knots_of(stream: Array) -> Array:
    turned = np.cumsum(np.abs(np.diff(stream, axis=0, prepend=stream[:1])).max(axis=(1, 2)))
    return stream[[*np.unique(turned // _CHECKED_ANGLE, return_index=True)[1], -1]]


class ArmExecutor:
    """The `Executor`, over simulated or real `Arms`. Every motion starts from measured angles.

    With `frames`, the workspace is watched during every motion after the first call to `see`.
    """

    def __init__(
        self,
        arms: Arms,
        cell: Cell,
        settings: MotionSettings | None = None,
        follower: Callable[..., Follower] = Follower,
        frames: Frames | None = None,
    ) -> None:
        settings = settings or MotionSettings()
        self._arms, self._cell, self._speed_scale = arms, cell, settings.speed_scale
        self._acceleration = settings.acceleration_limit
        self._surroundings = Surroundings(arms, cell, settings, frames)
        self._follower = follower(arms, cell, settings, self._surroundings)
        self._recording: Array | None = None
        self._grasp_span: float | None = None
        self._flat_span = 0.0
        self._lead_in = 0.0

    def start_afresh(self, lead_in: float) -> None:
        """Forget the recording and the views, and lead in the next motion for that long.

        That streams the measured pose. A bridge may drop the first commands, and the arms would
        then lunge to catch up.
        """
        self._surroundings.forget()
        self._recording, self._flat_span, self._lead_in = None, 0.0, lead_in

    def set_speed(self, speed_scale: float) -> None:
        """For the motions from now on. One already recorded is still reversed at its own speed."""
        self._speed_scale = speed_scale

    def begin(self) -> RobotState:
        self._recording, self._flat_span = None, 0.0
        self._surroundings.forget()
        return self._empty_handed_state()

    def see(self, view: Observation) -> bool:
        return self._surroundings.see(view)

    def allow_span(self, span: float) -> None:
        if not 0 <= span <= _WIDEST_SPAN:
            raise bad_input(f"a span must be from 0 to {_WIDEST_SPAN:g} m, got {span}")
        self._flat_span = span

    def state(self) -> RobotState:
        """A continuous joint is given within half a turn of home, whatever its driver reports."""
        self._arms.require_ready()
        joints = self._cell.model.nearest(self._arms.joints(), self._cell.model.home)
        hands = hands_in(self._cell, joints, self._arms.closed())
        return RobotState(self._arms.now(), joints, hands)

    def check(self, actions: Actions) -> None:
        self._solve(actions)

    def execute(self, actions: Actions, record: bool = False) -> RobotState:
        motion, grippers = self._solve(actions)
        closed = grippers[[0, *motion.steps]]
        changed = closed[1:] != closed[:-1]
        counts = np.diff(motion.steps, prepend=0)
        seconds = np.repeat(STEP_SECONDS / counts, counts)
        sent, start = [motion.joints[:1]], 0
        self._recording = None
        with self._surroundings.watching(motion.joints, grippers), self._moving():
            for step in sorted({*np.flatnonzero(changed.any(axis=1)), len(actions) - 1}):
                stop = motion.steps[step]
                sent.append(self._move(motion.joints[start : stop + 1], seconds[start:stop]))
                changes = {arm: bool(closed[step + 1, arm]) for arm in ARMS if changed[step, arm]}
                self._grip(changes, motion.joints[stop])
                start = stop
        if record:
            self._recording = np.concatenate(sent)
        return self.state()

    def roll_back(self, release: tuple[int, ...]) -> RobotState:
        if not set(release) <= set(ARMS):
            raise bad_input(f"arms are numbered {ARMS}, got {release}")
        measured = self.state().joints
        if self._recording is None:
            raise refusal("the last motion was not recorded to its end, so it cannot be reversed")
        backwards = self._recording[::-1]
        measured = self._cell.model.nearest(measured, backwards[0])
        away = np.abs(backwards[0] - measured).max()
        if away > _REJOIN_ANGLE:
            raise refusal(f"the arms have moved {away:.2f} rad since the recorded motion ended")
        path = _knots_of(backwards)
        grippers = np.tile(self._arms.closed() & ~np.isin(ARMS, release), (len(path), 1))
        self._surroundings.require_clear(path, grippers)
        self._recording = None
        rejoin = self._stream(np.stack([measured, backwards[0]]), TICK_SECONDS)
        with self._surroundings.watching(path, grippers), self._moving():
            self._grip(dict.fromkeys(release, False), measured)
            self._follower.play(np.concatenate([rejoin, backwards]))
        return self.state()

    def home(self) -> RobotState:
        def require_clear(path: Array) -> None:
            self._surroundings.require_clear(path, np.zeros((len(path), 2), bool))

        path = path_home(self._empty_handed_state(), self._cell, require_clear)
        self._recording, self._flat_span = None, 0.0
        with self._surroundings.watching(path, np.zeros((len(path), 2), bool)), self._moving():
            self._move(path, _HOME_KNOT_SECONDS)
        return self.state()

    def release(self) -> RobotState:
        """Open both grippers where they are. It is not watched: someone may take the cloth."""
        measured = self.state().joints
        with self._moving():
            self._grip(dict.fromkeys(ARMS, False), measured)
        return self.state()

    @contextmanager
    def _moving(self) -> Iterator[None]:
        """Whatever goes wrong inside, command the measured pose and leave the grippers."""
        try:
            self._follower.prepare(self._lead_in)
            self._lead_in = 0.0
            yield
        except BaseException:
            self._follower.halt()
            raise

    def _solve(self, actions: Actions) -> tuple[Motion, Array]:
        """With (N, 2) which grippers are closed on leaving each knot."""
        motion = solve_motion(actions, self.state(), self._cell, self._grasp_span, self._flat_span)
        closed = np.vstack([self._arms.closed(), np.asarray(actions)[..., GRIPPER] > 0.5])
        grippers = closed[np.searchsorted(motion.steps, range(len(motion.joints)), "right")]
        self._surroundings.require_clear(motion.joints, grippers)
        return motion, grippers

    def _stream(self, knots: Array, seconds: Array | float) -> Array:
        return stream_through(
            knots, seconds, self._speed_scale, self._cell.model, self._acceleration
        )

    def _move(self, knots: Array, seconds: Array | float) -> Array:
        stream = self._stream(knots, seconds)
        self._follower.play(stream)
        return stream

    def _grip(self, changes: Mapping[int, bool], target: Joints) -> None:
        if changes:
            hands = hands_in(self._cell, target)
            self._grasp_span = float(hand_span(hands))
            self._follower.grip(changes, target)

    def _empty_handed_state(self) -> RobotState:
        state = self.state()
        if holding := [ARM_NAMES[arm] for arm in ARMS if state.hands[arm, GRIPPER]]:
            raise FoldBackError(
                ErrorCode.CLOTH_HELD,
                f"cloth may be held ({' and '.join(holding)} gripper closed); "
                "run `foldback release` first",
            )
        return state
