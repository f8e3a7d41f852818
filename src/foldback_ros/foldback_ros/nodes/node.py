"""What every FoldBack node shares: parameters, the cell file, heartbeat and diagnostics."""

import threading
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from pydantic import Field
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import load_cell
from foldback_core.formats.files import user_path
from foldback_core.settings import Settings
from foldback_ros.bringup.graph import NAMESPACE
from foldback_ros.nodes import endpoints, parameters
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS, Heartbeat
from foldback_ros.nodes.sim_time import seconds_on
from foldback_ros.nodes.waiting import holds_within


class NodeSettings(Settings):
    cell_file: str = Field("", description="The cell's YAML file, from `foldback calibrate`")
    cell_timeout: float = Field(
        0.0, ge=0, le=600, description="How long to wait for a simulator to write that file, s"
    )


class FoldBackNode(Node):
    """A node with one spinning thread. Callbacks must not block: see `serve` and `in_thread`."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, namespace=NAMESPACE, **options)
        self._settings = self.settings(NodeSettings)
        self._fault = ""
        self._diagnostics = endpoints.publisher(self, DiagnosticArray, "/diagnostics", 10)
        self.create_wall_timer(HEARTBEAT_SECONDS, Heartbeat(self).beat)
        self.create_wall_timer(1.0, self._diagnose)

    def settings(self, cls: type[parameters.S], prefix: str = "") -> parameters.S:
        """Declare the fields of `cls` as parameters, and read them. Call it while constructing."""
        return parameters.declare(self, cls, prefix)

    @property
    def cell_file(self) -> Path | None:
        return user_path(self._settings.cell_file) if self._settings.cell_file else None

    @cached_property
    def cell(self) -> Cell:
        """The cell file's contents. Raises `NOT_CALIBRATED` if the node was given none."""
        if self.cell_file is None:
            raise FoldBackError(
                ErrorCode.NOT_CALIBRATED,
                f"{self.get_name()} has no cell_file: write one with `foldback calibrate`",
            )
        holds_within(self.cell_file.exists, self._settings.cell_timeout)
        return load_cell(self.cell_file)

    def now(self) -> float:
        """The node's clock, s: simulated under `use_sim_time`."""
        return seconds_on(self)

    def create_wall_timer(self, seconds: float, callback: Callable[[], None]) -> Any:
        """A timer that keeps running when `/clock` does not."""
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def serve(self, srv_type: Any, name: str, answer: Callable[[Any, Any], None]) -> None:
        """Offer a service whose `answer(request, response)` may block or raise.

        One request is answered at a time. An error goes into `error_code` and `error_msg`.
        """
        turn = threading.Lock()

        def work(request: Any, response: Any) -> Any:
            try:
                with turn:
                    answer(request, response)
            except Exception as error:
                failure = self.explain(error)
                response.error_code, response.error_msg = int(failure.code), failure.message
            self._fault = response.error_msg
            return response

        async def callback(request: Any, response: Any) -> Any:
            return await self.in_thread(lambda: work(request, response))

        self.create_service(srv_type, name, callback, callback_group=ReentrantCallbackGroup())

    async def in_thread(self, work: Callable[[], Any]) -> Any:
        """Await blocking `work` from a callback while the node keeps spinning."""
        executor = self.executor
        assert executor is not None, "only a spinning node runs callbacks"
        future = Future(executor=executor)

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            executor.wake()

        threading.Thread(target=run, daemon=True).start()
        return await future

    def explain(self, error: Exception) -> FoldBackError:
        """`error` as the operator should read it. A bug's traceback goes to the log."""
        if isinstance(error, FoldBackError):
            return error
        self.get_logger().error("".join(traceback.format_exception(error)))
        return FoldBackError(ErrorCode.INTERNAL, f"the {self.get_name()} node failed: {error!r}")

    def problem(self) -> str:
        """What `/diagnostics` should warn of, or nothing. By default, the last service's error."""
        return self._fault

    def wind_down(self, reason: FoldBackError) -> None:
        """Called on the main thread before the process exits; may block briefly.

        After SIGINT (`INTERRUPTED`) or SIGTERM (`TERMINATED`) the node is still spinning.
        """

    def _diagnose(self) -> None:
        problem = self.problem()
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message=problem or "OK",
            hardware_id=self.get_namespace(),
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
