"""Inspecting a fold as it goes, and giving the verdict on it."""

from dataclasses import replace

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.remedies.last_look import SIGHTINGS, confirmed
from foldback_core.remedies.sight import require_garment, require_unhidden
from foldback_core.roles import Inspector
from foldback_core.run import Run
from foldback_core.types import Actions, Array, Inspection, Observation

_SPOILED = 0.1
"""The quality below which it starts over: over twice the limit, where there is no fold to lose."""


def _shifted(found: Inspection, shift: Array) -> Inspection:
    creases = found.creases + np.outer((1, 0), shift)
    return replace(found, flat=found.flat + shift, creases=creases, expected=found.expected + shift)


def _require_clear_fold(view: Observation) -> None:
    require_garment(view)
    require_unhidden(view, view.garment_points, "the fold")


class Inspecting:
    """Of one plan. Without an inspector it does nothing."""

    def __init__(self, run: Run, inspector: Inspector | None) -> None:
        self._run, self._inspector, self._progress = run, inspector, run.progress
        self._step = run.progress.plan.cursor
        self._latest: Inspection | None = None
        if flat := self._inspect(0):
            self._latest = replace(flat, meant=run.progress.plan.creases)
        self._first_untidy: Inspection | None = None
        self.unseen: FoldBackError | None = None
        """Why the finished fold could not be judged."""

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

    def judge_stage(self) -> None:
        """Inspect the stage that has just ended, to say later where a fault began."""
        progress = self._progress
        if found := self._inspect(progress.plan.cursor):
            self._latest, self._step = found, progress.plan.cursor
            found = replace(found, message=f"stage {progress.stages_completed}: {found.message}")
            if not found.neat and self._first_untidy is None:
                self._first_untidy = found
            progress.emit("inspected", found.message, inspection=found)

    def judge_fold(self) -> None:
        """Give the verdict, with the arms out of the way, unless the fold is hidden or gone."""
        progress = self._progress
        if (found := self._inspect_clearly()) is None:
            return
        message = "the fold is neat" if found.neat else f"the fold is untidy: {found.message}"
        if self._first_untidy and not found.neat:
            message += f". It went wrong in {self._first_untidy.message}"
        progress.verdict = replace(found, message=message)
        progress.emit("verdict", message, inspection=progress.verdict)

    def is_spoiled(self) -> bool:
        """Whether a second clear view agrees with the verdict that the fold is past saving."""
        if (verdict := self._progress.verdict) is None or verdict.quality >= _SPOILED:
            return False
        self._run.look_again()
        second = self._inspect_clearly()
        return second is not None and second.quality < _SPOILED

    def judge_moved(self, verdict: Inspection, before: Observation) -> None:
        """Judge afresh a fold that had this verdict where it lay `before`.

        One that has left the table, as down a chute, keeps its verdict.
        """
        now = self._run.observe_steadily().garment_points
        if len(now) and len(before.garment_points):
            shift = now.mean(axis=0) - before.garment_points.mean(axis=0)
            verdict = _shifted(verdict, shift[:2])
        self._latest, self._step, self._first_untidy = verdict, self._progress.plan.cursor, None
        self.judge_fold()
        if self.unseen and self.unseen.code == ErrorCode.NO_GARMENT:
            self._progress.verdict = verdict

    def _inspect_clearly(self) -> Inspection | None:
        run, self.unseen = self._run, None
        if self._inspector is None:
            return None
        try:
            confirmed(run, lambda _: _require_clear_fold(run.observe_steadily()))
        except FoldBackError as error:
            if error.code not in SIGHTINGS:
                raise
            self.unseen = error
            return None
        return self._inspect(self._progress.plan.cursor)
