"""The planner and the preparer behind services. They keep nothing between calls."""

from dataclasses import replace
from functools import cached_property
from typing import Any, get_args

from foldback_msgs import srv
from pydantic import Field

from foldback_core.errors import bad_input
from foldback_core.roles import MakePlanner, Planner
from foldback_core.settings import Settings, Task
from foldback_core.types import Aim, Observation
from foldback_policy.outside.loading import planner_named
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_ros.messages import conversions as convert
from foldback_ros.nodes.model_settings import ModelSettings
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import run_node


class PlannerSettings(Settings):
    planner: str = Field("", description="module:Class or file.py:Class; empty for FoldBack's own")


class PolicyNode(FoldBackNode):
    def __init__(self, make_planner: MakePlanner | None = None) -> None:
        """Without `make_planner`, the parameter `planner` chooses."""
        super().__init__("policy")
        self._make_planner = make_planner or planner_named(self.settings(PlannerSettings).planner)
        self._model = self.settings(ModelSettings).folder
        if self.cell_file:
            _ = self._planner  # A bad file is refused now; a missing one, by each goal.
        self.serve(srv.GetIngestSettings, "policy/ingest_settings", self._ingest_settings)
        self.serve(srv.MakePlan, "policy/plan", self._plan)
        self.serve(srv.ResumePlan, "policy/resume", self._resume)
        self.serve(srv.RefinePlan, "policy/refine", self._refine)
        self.serve(srv.RepairPlan, "policy/repair", self._repair)
        self.serve(srv.Prepare, "policy/prepare", self._prepare)

    @cached_property
    def _planner(self) -> Planner:
        return self._make_planner(self.cell, self._model)

    def _prepare(self, request: Any, response: Any) -> None:
        if request.aim not in get_args(Aim):
            raise bad_input(f"the aim must be one of {', '.join(get_args(Aim))}")
        done = list(map(convert.preparation_from_msg, request.done))
        task, view = _situation(request)
        view = replace(view, photo=convert.photo_from_msg(request.photo))
        step = ScriptedPreparer(self.cell).prepare(task, view, request.aim, done)
        response.preparation = convert.preparation_to_msg(step)

    def _ingest_settings(self, request: Any, response: Any) -> None:
        task = convert.settings_from_json(Task, request.task)
        response.settings = self._planner.ingest_settings(task).model_dump_json()

    def _plan(self, request: Any, response: Any) -> None:
        response.plan = convert.plan_to_msg(self._planner.plan(*_situation(request)))

    def _resume(self, request: Any, response: Any) -> None:
        plan = self._planner.resume(
            *_situation(request),
            convert.plan_from_msg(request.plan),
            convert.observation_from_msg(request.before),
        )
        response.plan = convert.plan_to_msg(plan)

    def _refine(self, request: Any, response: Any) -> None:
        plan = self._planner.refine(*_situation(request), convert.plan_from_msg(request.plan))
        response.plan = convert.plan_to_msg(plan)

    def _repair(self, request: Any, response: Any) -> None:
        repair = self._planner.repair(
            *_situation(request),
            convert.plan_from_msg(request.plan),
            convert.failure_from_msg(request.failure),
        )
        response.plan = [convert.plan_to_msg(repair.plan)] if repair.plan else []
        response.candidates = [convert.candidate_to_msg(each) for each in repair.candidates]
        response.batches = repair.batches


def _situation(request: Any) -> tuple[Task, Observation]:
    task = convert.settings_from_json(Task, request.task)
    return task, convert.observation_from_msg(request.observation)


def main() -> None:
    run_node(PolicyNode)


if __name__ == "__main__":
    main()
