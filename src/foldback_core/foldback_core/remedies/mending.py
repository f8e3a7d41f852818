"""Inspecting a fold as it goes, and laying a flap again that has landed badly."""

from dataclasses import replace

import numpy as np

from foldback_core.roles import Inspector
from foldback_core.run import Run
from foldback_core.types import Actions, Array, Inspection

_SPOILED_FOLD, _SPOILED_STAGE = 0.35, 0.01
"""The quality below which it starts over. A fold that is only just untidy is more often lost than
gained by that. Between stages the arms and their shadows blur the view, so it takes more."""


def relaid(carry: Actions, shifts: Array) -> Actions:
    """Back up a `carry` to its highest step, and down again to places moved by (2, 2) `shifts`."""
    down = carry[carry[..., 2].sum(axis=1).argmax() :]
    moved = down.copy()
    moved[..., :2] += np.linspace(0, 1, len(down))[:, None, None] ** 0.5 * shifts
    return np.concatenate([down[::-1], moved])


class Mending:
    """Of one plan. Without an inspector it does nothing."""

    def __init__(self, run: Run, inspector: Inspector | None) -> None:
        self._run, self._inspector, self._progress = run, inspector, run.progress
        self._step = run.progress.plan.cursor
        self._latest: Inspection | None = None
        self._latest = self._inspect(0)
        self._first_untidy: Inspection | None = None
        self.findings = ""
        """The latest inspection's message."""

    def _actions(self, stop: int) -> Actions:
        return self._progress.plan.actions[self._step : stop]

    def _inspect(self, stop: int) -> Inspection | None:
        if self._inspector is None:
            return None
        return self._inspector.inspect(self._latest, self._actions(stop), self._run.observe())

    def foresee(self) -> Inspection | None:
        """What the whole plan should make of the garment."""
        ahead = self._actions(len(self._progress.plan.actions))
        return (
            self._inspector.inspect(None, ahead, self._run.observe()) if self._inspector else None
        )

    def land(self, index: int) -> None:
        """Look before the Place `index` lets go, and lay the flap again if that would help."""
        run, progress = self._run, self._progress
        pick, place = progress.key_actions[index - 1 : index + 1]
        if self._inspector is None or (pick.kind, pick.arms) != ("pick", place.arms):
            return
        for _ in range(run.task.method.relays):
            run.advance(opens := min(place.steps))
            found = self._inspect(opens)
            if found is None or not found.landing.any():
                return
            actions = progress.plan.actions.copy()
            motion = relaid(actions[max(pick.steps) : opens], found.landing)
            actions[opens - 1 : place.stop, :, :2] += found.landing
            if not run.can_execute(np.concatenate([motion, actions[opens : place.stop]])):
                return
            progress.emit("mending", f"{found.message}; laying it again")
            run.execute(motion)
            progress.plan = replace(progress.plan, actions=actions)

    def judge_stage(self) -> bool:
        """Inspect the stage that has just ended. Returns whether it is spoiled."""
        progress = self._progress
        if found := self._inspect(progress.plan.cursor):
            self._latest, self._step = found, progress.plan.cursor
            found = replace(found, message=f"stage {progress.stages_completed}: {found.message}")
            if not found.neat and self._first_untidy is None:
                self._first_untidy = found
            self.findings = found.message
            progress.emit("inspected", found.message, inspection=found)
        return bool(found and found.quality < _SPOILED_STAGE)

    def judge_fold(self) -> bool:
        """Give the verdict, with the arms out of the way. Returns whether the fold is spoiled."""
        progress = self._progress
        if self._inspector:
            self._run.observe_steadily()
        if (found := self._inspect(progress.plan.cursor)) is None:
            return False
        message = "the fold is neat" if found.neat else f"the fold is untidy: {found.message}"
        if self._first_untidy and not found.neat:
            message += f". It went wrong in {self._first_untidy.message}"
        progress.verdict, self.findings = replace(found, message=message), message
        progress.emit("verdict", message, inspection=progress.verdict)
        return found.quality < _SPOILED_FOLD
