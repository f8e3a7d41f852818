"""The roles but the executor, as service clients. Call them off the spinning thread."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foldback_msgs import srv
from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import (
    Actions,
    Aim,
    Failure,
    Inspection,
    Observation,
    Plan,
    Preparation,
    Repair,
    RobotState,
    Verdict,
)
from foldback_ros.messages import conversions as convert
from foldback_ros.nodes.waiting import Check, holds_within, wait_until
from foldback_ros.remote.services import Service

_SIBLING_SECONDS = 1.0


class _Service:
    def __init__(self, node: Node, kind: Any, name: str, timeout: float, check: Check) -> None:
        self._service = Service(node, kind, name, owner=name.partition("/")[0])
        self._kind, self._timeout, self._check = kind, timeout, check

    def is_offered_with(self, sibling: "_Service") -> bool:
        """A lab's own node may offer only the `sibling`. Both are announced together."""
        name = sibling._service.client.service_name
        wait_until(sibling._service.ready, self._timeout, f"{name} to appear", self._check)
        return holds_within(self._service.ready, _SIBLING_SECONDS, self._check)

    def __call__(self, **fields: Any) -> Any:
        return self._service.call(self._kind.Request(**fields), self._timeout, self._check)


class RemoteCamera:
    def __init__(self, node: Node, timeout: float, check: Check) -> None:
        self._observe = _Service(node, srv.Observe, "camera/observe", timeout, check)

    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        response = self._observe(
            settings=settings.model_dump_json(), state=convert.state_to_msg(state), image=image
        )
        view = convert.observation_from_msg(response.observation)
        return replace(view, photo=convert.photo_from_msg(response.photo))


class RemotePlanner:
    def __init__(self, node: Node, timeout: float, check: Check) -> None:
        self._ingest = _Service(
            node, srv.GetIngestSettings, "policy/ingest_settings", timeout, check
        )
        self._plan = _Service(node, srv.MakePlan, "policy/plan", timeout, check)
        self._resume = _Service(node, srv.ResumePlan, "policy/resume", timeout, check)
        self._refine = _Service(node, srv.RefinePlan, "policy/refine", timeout, check)
        self._repair = _Service(node, srv.RepairPlan, "policy/repair", timeout, check)
        self._prepare = _Service(node, srv.Prepare, "policy/prepare", timeout, check)

    def preparer(self) -> "RemotePreparer | None":
        """None if the node offers none."""
        offered = self._prepare.is_offered_with(self._ingest)
        return RemotePreparer(self._prepare) if offered else None

    def ingest_settings(self, task: Task) -> IngestSettings:
        response = self._ingest(task=task.model_dump_json())
        return convert.settings_from_json(IngestSettings, response.settings)

    def plan(self, task: Task, observation: Observation) -> Plan:
        return convert.plan_from_msg(self._plan(**_situation(task, observation)).plan)

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        response = self._resume(
            **_situation(task, observation),
            plan=convert.plan_to_msg(plan),
            before=convert.observation_to_msg(before),
        )
        return convert.plan_from_msg(response.plan)

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        response = self._refine(**_situation(task, observation), plan=convert.plan_to_msg(plan))
        return convert.plan_from_msg(response.plan)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        response = self._repair(
            **_situation(task, observation),
            plan=convert.plan_to_msg(plan),
            failure=convert.failure_to_msg(failure),
        )
        return Repair(
            convert.plan_from_msg(response.plan[0]) if response.plan else None,
            tuple(map(convert.candidate_from_msg, response.candidates)),
            response.batches,
        )


class RemoteMonitor:
    def __init__(self, node: Node, timeout: float, check: Check) -> None:
        self._judge = _Service(node, srv.Judge, "monitor/judge", timeout, check)
        self._inspect = _Service(node, srv.Inspect, "monitor/inspect", timeout, check)

    def inspector(self) -> "RemoteInspector | None":
        """None if the node offers none."""
        offered = self._inspect.is_offered_with(self._judge)
        return RemoteInspector(self._inspect) if offered else None

    def judge(
        self, before: Observation, after: Observation, arms: tuple[int, ...]
    ) -> tuple[Verdict, ...]:
        response = self._judge(
            before=convert.observation_to_msg(before),
            after=convert.observation_to_msg(after),
            arms=array("I", arms),
        )
        return tuple(map(convert.verdict_from_msg, response.verdicts))

    def ping(self) -> None:
        """Raise unless the node answers. Its refusal of an empty request is an answer."""
        try:
            self._judge()
        except FoldBackError as error:
            if error.code != ErrorCode.BAD_INPUT:
                raise


class RemotePreparer:
    def __init__(self, service: _Service) -> None:
        self._prepare = service

    def prepare(
        self, task: Task, observation: Observation, aim: Aim, done: Sequence[Preparation]
    ) -> Preparation:
        steps = list(map(convert.preparation_to_msg, done))
        photo = convert.photo_to_msg(observation.photo)
        response = self._prepare(**_situation(task, observation), aim=aim, done=steps, photo=photo)
        return convert.preparation_from_msg(response.preparation)


class RemoteInspector:
    def __init__(self, service: _Service) -> None:
        self._inspect = service

    def inspect(
        self, before: Inspection | None, actions: Actions, observation: Observation
    ) -> Inspection:
        response = self._inspect(
            before=[convert.inspection_to_msg(before)] if before else [],
            actions=convert.actions_to_msg(actions),
            observation=convert.observation_to_msg(observation),
        )
        return convert.inspection_from_msg(response.inspection)


def _situation(task: Task, observation: Observation) -> dict[str, Any]:
    return {"task": task.model_dump_json(), "observation": convert.observation_to_msg(observation)}
