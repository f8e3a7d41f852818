"""The loop over a pile: look, and then take one garment, put a second back, or fold and stack.

Each turn is decided by what lies where, so a new goal goes on from wherever the last one stopped.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Event, Observer, Outcome
from foldback_core.laundry.attention import (
    Briefed,
    Choice,
    ChoosingCamera,
    Continuing,
    Counting,
    the_largest,
    the_nearest_to_the_pile,
    the_pile,
)
from foldback_core.laundry.memory import RememberingCamera
from foldback_core.laundry.places import Layout, require_places, wide_view
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_core.loop import fold
from foldback_core.progress import Progress
from foldback_core.remedies.handling import Handling
from foldback_core.remedies.last_look import confirmed
from foldback_core.roles import Camera, Executor, Inspector, Monitor, Planner, Preparer
from foldback_core.run import Run
from foldback_core.settings import Task
from foldback_core.types import GRIPPER, Inspection, Observation, Place, Preparation

_OF_THE_GARMENT = frozenset(
    {
        ErrorCode.UNKNOWN_GARMENT,
        ErrorCode.NO_GARMENT,
        ErrorCode.UNFAMILIAR_GARMENT,
        ErrorCode.NO_PLAN,
        ErrorCode.MOTION_REFUSED,
        ErrorCode.NO_RETRY_FOUND,
        ErrorCode.RETRIES_EXHAUSTED,
        ErrorCode.UNTIDY,
    }
)
"""The failures after which the work goes on. Any other ends it."""
_MOST_TURNS = 12
"""For one garment to reach the stack or the rejects."""
_MOST_BREAKS = 2
"""So many times, a garment's fold may be broken off for a second garment."""
_MOST_GARMENTS = 100
_THINNEST_FOLD = 0.003  # m


def fold_all(
    task: Task,
    cell: Cell,
    camera: Camera,
    planner: Planner,
    monitor: Monitor,
    executor: Executor,
    preparer: Preparer | None,
    inspector: Inspector | None,
    observers: Iterable[Observer] = (),
    on_garment: Callable[[Handled], None] = lambda garment: None,
) -> LaundryOutcome:
    """Fold the cell's pile onto its stack. What is not judged neat goes to the rejects.

    A `FoldBackError` that is not one garment's fault ends the work, and becomes its outcome.
    The `observers` get each fold's events, and those of the motions between the folds.
    """
    if preparer is None or inspector is None:
        cause = "a pile cannot be folded without a preparer and an inspector"
        return LaundryOutcome.of(ErrorCode.BAD_INPUT, cause, ())
    roles = RememberingCamera(camera, cell), planner, monitor, executor, preparer, inspector
    job = _Job(task, cell, *roles, tuple(observers), on_garment)
    try:
        code, cause = ErrorCode.NONE, job.run()
    except FoldBackError as error:
        code, cause = error.code, error.message
    return LaundryOutcome.of(code, cause, job.done, job.put_back)


@dataclass
class _Job:
    task: Task
    cell: Cell
    camera: RememberingCamera
    planner: Planner
    monitor: Monitor
    executor: Executor
    preparer: Preparer
    inspector: Inspector
    observers: Sequence[Observer]
    on_garment: Callable[[Handled], None]
    done: list[Handled] = field(default_factory=list)
    put_back: int = 0

    def run(self) -> str:
        require_places(self.cell)
        layout = self._look()
        if not (layout.loose or layout.has_pile):
            self._require_pile_gone()
            raise FoldBackError(ErrorCode.NO_GARMENT, "no cloth lies at laundry.pile")
        while layout.loose or layout.has_pile:
            layout.require_small_pile()
            layout.require_room_on_stack()
            if len(self.done) == _MOST_GARMENTS:
                raise FoldBackError(ErrorCode.PILE_TOO_LARGE, "the pile has no end; look at it")
            if self.task.dry_run:
                self._carry(the_largest if layout.loose else the_pile, "table")
                return "dry run: the places and the first motion passed every check"
            layout = self._handle_one(layout)
        self._require_pile_gone()
        return "the pile is gone"

    def _require_pile_gone(self) -> None:
        run = self._begin(the_pile)
        confirmed(run, lambda view: Layout.of(view, self.cell).require_no_thing_at_pile())

    def _handle_one(self, layout: Layout) -> Layout:
        """Returns how the cloth lies once one more garment is done, or none is left."""
        started, broken_off, taken = layout.view.stamp, 0, None
        for _ in range(_MOST_TURNS):
            if len(layout.loose) > 1:
                self._carry(the_nearest_to_the_pile, "pile")
                self.put_back += 1
            elif layout.loose:
                counting = Counting(self.preparer, self.cell)
                outcome, verdict = self._fold(
                    counting if broken_off < _MOST_BREAKS else None, taken
                )
                if not counting.saw_two:
                    return self._put_away(outcome, verdict, started, layout.height("stack"))
                broken_off, taken = broken_off + 1, None
            elif layout.has_pile:
                self.camera.pile_colors = layout.view.garment_colors
                taken = self._carry(the_pile, "table")
            else:
                return layout
            layout = self._look()
        raise FoldBackError(
            ErrorCode.NO_PLAN,
            f"{_MOST_TURNS} moves did not part one garment from the pile; shake the pile out",
        )

    def _fold(
        self, counting: Counting | None, taken: Preparation | None
    ) -> tuple[Outcome, Inspection | None]:
        verdicts: list[Inspection | None] = [None]
        views: deque[Observation] = deque(maxlen=1)

        def note(event: Event) -> None:
            if event.observation:
                views.append(event.observation)
            if event.kind == "verdict":
                verdicts.append(event.inspection)

        camera = ChoosingCamera(self.camera, self.cell, the_largest)
        roles = camera, self.planner, self.monitor, Continuing(self.executor)
        preparer = Briefed(counting or self.preparer, [taken] if taken else [])
        outcome = fold(self.task, *roles, [note, *self.observers], None, preparer, self.inspector)
        if outcome.judged_neat and views:
            self.camera.saw_fold(views[-1])
        return outcome, verdicts[-1]

    def _put_away(
        self, outcome: Outcome, verdict: Inspection | None, started: float, stack_height: float
    ) -> Layout:
        if outcome.code != ErrorCode.NONE:
            self._recover_from(FoldBackError(outcome.code, outcome.message))
        stacked = False
        if verdict and outcome.judged_neat:
            folded = Preparation("ready", outcome.garment, outcome.message, creases=verdict.creases)
            try:
                stacked = self._carry(the_largest, "stack", folded) is not None
            except FoldBackError as error:
                if error.code == ErrorCode.MOTION_REFUSED:  # It would refuse the next fold too.
                    raise
                self._recover_from(error)
                outcome = replace(outcome, code=error.code, message=error.message)
        layout = self._look()
        if stacked and layout.loose and layout.height("stack") < stack_height + _THINNEST_FOLD:
            cause = "the fold fell on its way to the stack"
            stacked, outcome = False, replace(outcome, code=ErrorCode.UNTIDY, message=cause)
        if layout.loose and not stacked:
            self._carry(the_largest, "rejects")
            layout = self._look()
        self.done.append(Handled(len(self.done) + 1, stacked, outcome, started, layout.view.stamp))
        self.on_garment(self.done[-1])
        return layout

    def _recover_from(self, error: FoldBackError) -> None:
        """Park the arms if the work can go on, and else raise it."""
        if error.code not in _OF_THE_GARMENT or self.executor.state().hands[:, GRIPPER].any():
            raise error
        self.executor.home()

    def _begin(self, choose: Choice) -> Run:
        camera = ChoosingCamera(self.camera, self.cell, choose, wide_view(self.cell))
        progress = Progress(self.task.method.windows, self.observers)
        return Run(self.task, camera, self.planner, self.executor, progress)

    def _look(self) -> Layout:
        def layout_in(view: Observation) -> Layout:
            (layout := Layout.of(view, self.cell)).require_seen()
            return layout

        self.camera.forget_moved()
        self.camera.saw_pile(layout := confirmed(self._begin(the_largest), layout_in))
        return layout

    def _carry(self, choose: Choice, to: Place, *before: Preparation) -> Preparation | None:
        """Returns the motion that did it, if there was such cloth."""
        preparer = Briefed(self.preparer, before)
        motion = Handling(self._begin(choose), self.monitor, preparer).reach(to)
        if motion and to in ("stack", "rejects"):
            self.camera.laid_at(to)
        return motion
