"""The moves of the fold loop: look, refine, and execute part of the plan."""

from dataclasses import replace

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.progress import Progress
from foldback_core.remedies.tracking import Tracker
from foldback_core.remedies.views import steadiest
from foldback_core.robot.transit import lead_in
from foldback_core.roles import AvoidsObstacles, Camera, Executor, Planner
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import AUTO, GARMENTS, Actions, Checkpoint, Observation, RobotState

_REFUSALS = (ErrorCode.BAD_INPUT, ErrorCode.UNKNOWN_GARMENT, ErrorCode.BAD_MODEL)
_MOST_LOOKS = 3


def _require_some_category(planner: Planner, task: Task) -> None:
    """Refuse now what the planner would refuse whichever category is recognised after preparing."""
    for garment in GARMENTS:
        try:
            planner.ingest_settings(task.model_copy(update={"garment": garment}))
        except FoldBackError as error:
            if error.code not in _REFUSALS or garment == GARMENTS[-1]:
                raise
        else:
            return


class Run:
    """One fold under way. It keeps the plan, the robot's state and the latest view in step."""

    def __init__(
        self, task: Task, camera: Camera, planner: Planner, executor: Executor, progress: Progress
    ) -> None:
        self.task, self.planner, self.executor, self.progress = task, planner, executor, progress
        self._camera, progress.garment = camera, task.garment
        if task.garment == AUTO:
            _require_some_category(planner, task)
        self._ingest = IngestSettings() if task.garment == AUTO else planner.ingest_settings(task)
        self._view: Observation | None = None
        self._refined_at, self._tracker = 0, Tracker()
        self._colors: set[int] = set()
        """Of the garment, in the steady views that showed nothing on it."""
        self.arrive(executor.begin())

    def name_garment(self, garment: str) -> None:
        """Go on with this category, if the task left it open."""
        if self.task.garment == AUTO != garment:
            self.task = self.task.model_copy(update={"garment": garment})
            self.progress.garment, ingest = garment, self.planner.ingest_settings(self.task)
            if ingest != self._ingest:
                self._ingest, self._view, self._steady = ingest, None, False

    def start_over(self) -> None:
        self._refined_at = 0
        self.progress.start_over()

    def arrive(self, state: RobotState) -> None:
        self.state, self._view, self._steady = state, None, False
        self.progress.stamp = state.stamp

    def look_again(self) -> None:
        """Let the next view be from a new frame."""
        self.arrive(self.executor.state())

    def execute(self, actions: Actions, record: bool = False) -> None:
        self.arrive(self.executor.execute(actions, record))

    def can_execute(self, actions: Actions) -> bool:
        """Whether they pass the executor's checks, for a motion that may be left out."""
        try:
            self.executor.check(actions)
        except FoldBackError as error:
            if error.code != ErrorCode.MOTION_REFUSED:
                raise
            return False
        return True

    def observe(self) -> Observation:
        """A view of the cell since the arms last moved."""
        if self._view is None:
            self._view = self._shown(self._look(self.state))
        return self._view

    def observe_steadily(self) -> Observation:
        """The best of a few such views, for a decision that rests on the garment's outline."""
        if not self._steady:
            later = range(self.task.method.looks - 1)
            others = (self._look(self.executor.state()) for _ in later)
            if (best := steadiest(self.observe(), others)) is not self._view:
                self._view = self._shown(best)
            self._steady = True
            if best.foreign is None:
                self._colors.update(best.garment_colors)
        return self.observe()

    def _look(self, state: RobotState) -> Observation:
        """It looks again while the executor is in doubt about an obstacle."""
        settings = self._ingest.model_copy(update={"garment_colors": tuple(sorted(self._colors))})
        for looks_left in reversed(range(_MOST_LOOKS)):
            view = self._tracker.follow(self._camera.observe(settings, state))
            in_doubt = isinstance(self.executor, AvoidsObstacles) and self.executor.see(view)
            if not (in_doubt and looks_left):
                break
            state = self.executor.state()
        return view

    def _shown(self, view: Observation) -> Observation:
        self.progress.emit("observed", f"saw {view.garment.sum()} garment points", observation=view)
        return view

    def refine(self) -> None:
        plan = self.progress.plan
        growing = self.task.method.schedule == "chunks"
        if self._refined_at != plan.cursor and (growing or plan.cursor < len(plan.actions)):
            self.progress.plan = self.planner.refine(self.task, self.observe(), plan)
            self._refined_at = plan.cursor
            self.progress.emit("refined", f"refined the plan from step {plan.cursor}")

    def move(self, stop: int, actions: Actions | None = None, record: bool = False) -> None:
        """Execute from the cursor to `stop`: the plan's steps, or those of `actions`."""
        plan = self.progress.plan
        if stop > plan.cursor:
            steps = (plan.actions if actions is None else actions)[plan.cursor : stop]
            self.execute(lead_in(self.state.hands, steps), record)
            self.progress.plan = replace(plan, cursor=stop)

    def advance(self, stop: int, actions: Actions | None = None) -> None:
        """Execute steps that need no verdict."""
        if stop > self.progress.plan.cursor:
            self.move(stop, actions)
            self.commit()

    def commit(self) -> None:
        """Let what has been executed join the verified history, as far as the method allows."""
        progress, plan = self.progress, self.progress.plan
        ends = [end for end in progress.stage_ends if end <= plan.cursor]
        verified = max([plan.verified, *ends]) if self.task.method.ranked else plan.cursor
        progress.plan = replace(plan, verified=verified)
        progress.emit("moved", f"reached step {plan.cursor} of {len(plan.actions)}")
        while progress.stages_completed < len(ends):
            progress.emit("stage_done", f"stage {progress.stages_completed + 1} done")
            progress.stages_completed += 1
            self.keep_checkpoint()

    def keep_checkpoint(self) -> None:
        """Remember where the fold could go on from. Call between stages."""
        progress, done = self.progress, self.progress.stages_completed
        progress.checkpoint = None
        if self.task.method.resumable and done < len(progress.stage_ends):
            progress.checkpoint = Checkpoint(self.task.garment, done, progress.plan, self.observe())
