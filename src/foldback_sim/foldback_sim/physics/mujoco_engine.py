"""Stepping the cloth in MuJoCo."""

from typing import Any

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.mujoco_model import Shell, build_model, held_points, mujoco, rest_shape
from foldback_sim.physics.sheet import Sheet

_DRAG = 4.0
"""The air's, per second."""

# Warnings are raised below. By default they go to standard output and a file in the current folder.
mujoco.set_mju_user_warning(lambda _message: None)


class MujocoEngine:
    """An `Engine`. Pinches are part of the model, which is built anew when one changes."""

    def __init__(self, garment: Sheet, shell: Shell | None = None) -> None:
        self._garment, self._rest = garment, rest_shape(garment)
        self._shell = self._usual = shell or Shell.of(garment.material)
        self.round_seconds = self._shell.step_seconds
        self._built_for: tuple[Shell, list[bytes]] | None = None
        self._data: Any = None

    def step(self, vertices: Array, pinches: Pinches, path: Array, rounds: int) -> None:
        if self._built_for != (wanted := (self._shell, [part.tobytes() for part in pinches])):
            self._build(pinches)
            self._built_for = wanted
        self._data.qpos[:] = (vertices - self._rest).ravel()
        start, stop = path[:, pinches.layers > 0]
        for targets in np.linspace(start, stop, rounds + 1)[1:]:
            self._model.eq_data[:, 0] = targets.ravel() - self._held_at_rest
            self._data.qvel[:] *= 1 - _DRAG * self.round_seconds
            mujoco.mj_step(self._model, self._data)
        self._require_sound()
        vertices[:] = self._rest + self._data.qpos.reshape(-1, 3)

    def halt(self) -> None:
        if self._data:
            self._data.qvel[:] = 0

    def soften(self, hinges: Array, resilience: float) -> None:
        """MuJoCo has one limit for the whole sheet."""
        self._shell = Shell.of(self._garment.material._replace(resilience=resilience))

    def reset_creases(self) -> None:
        self._shell = self._usual
        self._data.plastic[:] = 0

    def _build(self, pinches: Pinches) -> None:
        self._model = build_model(self._garment, self._shell, pinches)
        data = mujoco.MjData(self._model)
        if self._data:
            self._require_sound()
            for name in ("qvel", "qacc_warmstart", "plastic"):
                getattr(data, name)[:] = getattr(self._data, name)
        self._data, held = data, held_points(pinches, len(self._rest)).values()
        self._held_at_rest = np.ravel([weights.mean(axis=0) @ self._rest for weights in held])

    def _require_sound(self) -> None:
        """After a bad number MuJoCo only counts a warning, and starts again from flat cloth."""
        for kind in np.flatnonzero(self._data.warning.number):
            cause = mujoco.mju_warningText(kind, self._data.warning.lastinfo[kind])
            raise FoldBackError(ErrorCode.INTERNAL, f"MuJoCo's cloth diverged: {cause}")
