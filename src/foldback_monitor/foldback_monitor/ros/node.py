"""The grasp monitor and the inspector, each behind a service."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from foldback_msgs.srv import Inspect, Judge

from foldback_core.errors import bad_input
from foldback_core.roles import Monitor
from foldback_core.types import ARMS
from foldback_monitor.inspection.inspector import FoldInspector
from foldback_ros.messages.conversions import (
    actions_from_msg,
    inspection_from_msg,
    inspection_to_msg,
    observation_from_msg,
    verdict_to_msg,
)
from foldback_ros.nodes.model_settings import ModelSettings
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import run_node


class MonitorNode(FoldBackNode):
    def __init__(self, make_monitor: Callable[[Path | None], Monitor]) -> None:
        super().__init__("monitor")
        self._monitor = make_monitor(self.settings(ModelSettings).folder)
        self.serve(Judge, "monitor/judge", self._judge)
        self.serve(Inspect, "monitor/inspect", self._inspect)

    def _inspect(self, request: Any, response: Any) -> None:
        before = next(map(inspection_from_msg, request.before), None)
        actions, view = actions_from_msg(request.actions), observation_from_msg(request.observation)
        response.inspection = inspection_to_msg(FoldInspector().inspect(before, actions, view))

    def _judge(self, request: Any, response: Any) -> None:
        arms = tuple(request.arms)
        if not arms or not set(arms) <= set(ARMS):
            raise bad_input(f"arms must be among {ARMS}, not {arms}")
        before, after = observation_from_msg(request.before), observation_from_msg(request.after)
        response.verdicts = list(map(verdict_to_msg, self._monitor.judge(before, after, arms)))


def _make_node() -> MonitorNode:
    from foldback_monitor.monitor import GraspMonitor  # Other monitors need not load torch.

    return MonitorNode(GraspMonitor)


def main() -> None:
    run_node(_make_node)


if __name__ == "__main__":
    main()
