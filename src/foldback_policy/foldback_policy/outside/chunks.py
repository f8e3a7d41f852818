"""A policy that returns chunks of actions, as LeRobot's do, in the planner's role."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.retry import attempt
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import (
    GRIPPER,
    IMAGE_KEY,
    POSITION,
    STEP_SECONDS,
    Actions,
    Array,
    Candidate,
    Failure,
    Hands,
    Observation,
    Plan,
    Repair,
)
from foldback_policy.inference import screening
from foldback_policy.outside.checks import Nonsense, numbers
from foldback_policy.outside.garment_state import ENVIRONMENT_STATE_KEY, garment_state

_STILL = 0.005
"""A chunk that moves no fingertip this far, and changes no gripper, does nothing, m."""
_MOST_EXTENSIONS = 8


class ChunkAdapter(ABC):
    """Subclass it, load the policy in `__init__`, and implement `predict_action_chunk`."""

    METHOD: ClassVar[str] = "chunks"
    FPS: float = 1 / STEP_SECONDS
    """The rate of the policy's actions. Faster ones are thinned, but for changes of a gripper."""
    INGEST: IngestSettings = IngestSettings()
    """Set `image` for the colour image to be in each batch."""
    HISTORY: int = 1
    """Frames in a batch. With more than one, every array of the frame is (1, HISTORY, ...).

    They are 1 / `FPS` apart, and the last is the present. Each has the hands' pose at its time,
    and the view that was nearest to it. Only with a `period` of 1 is there a view at every step.
    """
    MOST_STEPS: int = 600
    """A fold that has not ended after so many steps ends with `TIMEOUT`."""
    _views: tuple[tuple[int, Observation], ...] = ()
    """The latest few of this fold, each with the step that it was seen at."""

    def __init__(self, cell: Cell, model: Path | None) -> None:
        self.cell, self.model = cell, model

    @abstractmethod
    def predict_action_chunk(self, batch: dict[str, Any]) -> Any:
        """The next (1, T, 16) actions, for a batch of NumPy arrays in the LeRobot export's layout.

        It has `observation.state` (1, 16), `observation.point_cloud` (1, N, 3), `foldback_garment`
        (1, N), `observation.environment_state` (1, 48), `frame_index` (1,), the `task` in words,
        and, if `INGEST` asks for it, `observation.images.camera` (1, 3, H, W) from 0 to 1.

        A chunk that is empty, or that stands still after a Place, ends the fold.
        """

    def reset(self) -> None:  # noqa: B027
        """Called as each fold begins."""

    def ingest_settings(self, task: Task) -> IngestSettings:
        if task.method.schedule != "chunks":
            raise bad_input(
                f"{type(self).__name__} plans a chunk at a time, which the method "
                f"{task.method.name} does not; choose the method {self.METHOD}"
            )
        return self.INGEST

    def plan(self, task: Task, observation: Observation) -> Plan:
        self.reset()
        self._views = ()
        plan = self._extended(task, observation, Plan(np.zeros((0, 2, 8))), observation.state.hands)
        if not len(plan.actions):
            raise FoldBackError(ErrorCode.NO_PLAN, "the policy's first chunk is empty")
        return plan

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        raise bad_input(f"{type(self).__name__} does not resume")

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        if plan.cursor >= self.MOST_STEPS:
            message = f"the policy had not finished in {self.MOST_STEPS} steps"
            raise FoldBackError(ErrorCode.TIMEOUT, message)
        return self._extended(task, observation, plan, observation.state.hands)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        """Take a new chunk that makes this Pick somewhere else, or else run the old one again."""
        method = task.method
        candidates: list[Candidate] = []
        keys = find_key_actions(plan.actions, method.windows)
        count = [key.steps for key in keys].index(failure.pick.steps) + 1
        # No demonstration shows one hand waiting with cloth, so the policy is not shown that.
        hands = plan.actions[max(plan.cursor - 1, 0)]
        for _ in range(method.candidates):
            drawn = self._extended(task, observation, plan, hands)
            new = find_key_actions(drawn.actions, method.windows)[:count]
            picks, outcome = np.full((2, 3), np.nan), screening.OUT_OF_ORDER
            if order_of(new) == order_of(keys[:count]) and min(new[-1].steps) > plan.cursor:
                picks = screening.pick_positions(drawn.actions, new[-1], failure.arms)
                ahead = attempt(drawn.actions, new[-1], failure.arms, method.pin_cloth)
                if screening.too_close(picks, failure.memory, method.exclusion_radius):
                    outcome = screening.TOO_CLOSE
                elif screening.motion_problem(ahead[plan.cursor :], observation.state, self.cell):
                    outcome = screening.UNSAFE
                else:
                    return Repair(drawn, (*candidates, Candidate(picks, 0, "chosen")), 1)
            candidates.append(Candidate(picks, 0, outcome))
        picks = screening.pick_positions(plan.actions, failure.pick, failure.arms)
        return Repair(plan, (*candidates, Candidate(picks, 0, "chosen")), 1)

    def _extended(self, task: Task, observation: Observation, plan: Plan, hands: Hands) -> Plan:
        """The history and a chunk. A grasp is judged after its lift, so that is asked for too."""
        actions = plan.actions[: plan.cursor]
        earlier = [each for each in self._views if each[0] < plan.cursor][-self.HISTORY :]
        self._views = (*earlier, (plan.cursor, observation))
        for _ in range(_MOST_EXTENSIONS):
            chunk = self._chunk(task, actions, hands)
            if not len(chunk) or (actions[..., GRIPPER].any() and _rests(chunk, hands)):
                break
            actions, hands = np.concatenate([actions, chunk]), chunk[-1]
            keys = find_key_actions(actions, task.method.windows)
            if not (keys and keys[-1].kind == "pick" and keys[-1].stop == len(actions)):
                break
        return replace(plan, actions=actions)

    def _frame(self, actions: Actions, hands: Hands, back: float) -> dict[str, Array]:
        """The export's frame from `back` steps before `actions` ended with these `hands`."""
        step = max(len(actions) - back, 0)
        _, view = min(reversed(self._views), key=lambda each: abs(each[0] - step))
        if back and len(actions):
            hands = _between(np.concatenate([actions[:1], actions[:-1], hands[None]]), step)
        frame = {
            "observation.state": hands.ravel().astype(np.float32),
            "observation.point_cloud": view.points.astype(np.float32),
            ENVIRONMENT_STATE_KEY: garment_state(view.garment_points),
            "foldback_garment": view.garment,
        }
        if self.INGEST.image:
            if view.image is None:
                raise bad_input("the policy needs an image, and the cloud is unorganised or grey")
            frame[IMAGE_KEY] = view.image.transpose(2, 0, 1).astype(np.float32) / 255
        return frame

    def _chunk(self, task: Task, actions: Actions, hands: Hands) -> Actions:
        stride = max(1, round(self.FPS * STEP_SECONDS))
        frames = [self._frame(actions, hands, back / stride) for back in range(self.HISTORY)][::-1]
        batch: dict[str, Any] = {key: np.stack([each[key] for each in frames]) for key in frames[0]}
        if self.HISTORY > 1:
            batch = {key: values[None] for key, values in batch.items()}
        batch["frame_index"] = np.array([len(actions) * stride])
        batch["task"] = [f"Fold the {task.garment}."]
        chunk = numbers(self.predict_action_chunk(batch), "actions")
        if not chunk.size:
            return np.zeros((0, 2, 8))
        if chunk.shape[1:] not in ((16,), (2, 8)) and chunk.shape[::2] != (1, 16):
            raise Nonsense(f"gave a chunk of shape {chunk.shape}, not (1, T, 16)")
        return _thinned(chunk.reshape(-1, 2, 8), hands, stride)


def _between(path: Actions, step: float) -> Hands:
    """The hands at a fractional step. A gripper changes on arrival."""
    before, after = path[int(step)], path[int(np.ceil(step))]
    hands = before + (step % 1) * (after - before)
    hands[:, GRIPPER] = before[:, GRIPPER]
    return hands


def _thinned(chunk: Actions, hands: Hands, stride: int) -> Actions:
    closed = np.vstack([hands[:, GRIPPER], chunk[..., GRIPPER]]) >= 0.5
    kept = (closed[1:] != closed[:-1]).any(axis=1)
    kept[stride - 1 :: stride] = kept[-1] = True
    return chunk[kept]


def _rests(chunk: Actions, hands: Hands) -> bool:
    moved = np.linalg.norm(chunk[..., POSITION] - hands[:, POSITION], axis=2).max() >= _STILL
    return not (moved or hands[:, GRIPPER].any() or (chunk[..., GRIPPER] >= 0.5).any())
