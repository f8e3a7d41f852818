"""The simulator node. The other nodes cannot tell it from a real cell, but for `/clock`.

To save CPU, it sends joint states at 25 Hz instead of 100 Hz while no arm is commanded, and then 2
to 5 clouds a second. While the arms move it sends 15, with only the watch's pixels unless a node
besides the camera's listens.
"""

import json
import threading
import time
from pathlib import Path

import numpy as np
from foldback_msgs.msg import Trace
from foldback_msgs.srv import Inject, NextGarment, Score
from pydantic import Field
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.formats.cell_file import save_cell
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.settings import Settings
from foldback_core.types import ARMS
from foldback_ros.bringup.graph import SIMULATOR
from foldback_ros.bringup.simulation_guard import (
    GUARD_SECONDS,
    leave_if_other_robot,
    look_before_starting,
)
from foldback_ros.messages.conversions import joints_to_msg, time_to_msg
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import run_node
from foldback_ros.remote.simulator_controls import (
    INJECT_SERVICE,
    NEXT_GARMENT_SERVICE,
    TRACE_DEPTH,
    TRACE_TOPIC,
    WITNESS_SERVICE,
)
from foldback_sim.cell.witness import sight_of
from foldback_sim.cell.world import World
from foldback_sim.physics.cloth import Cloth
from foldback_sim.ros.clouds import CloudPublisher
from foldback_sim.ros.faults import Fault
from foldback_sim.ros.ports import open_port
from foldback_sim.scene import Scene
from foldback_sim.scoring.laundry import score_laundry
from foldback_sim.scoring.pictures import write_pictures
from foldback_sim.scoring.scorer import score

_RESTING_STEP = 4 * TICK_SECONDS
_RESTING_AFTER = 0.3
_REPORT_SECONDS = 0.1
_WIND_DOWN_SECONDS = 5.0


class SimulatorSettings(Settings):
    enabled: bool = Field(True, description="Start enabled, with the grippers calibrated")
    out: str = Field("", description="The folder that scoring writes the pictures into")
    real_time_factor: float = Field(
        1.0, gt=0, le=100, description="The fastest that the clock runs while arms are commanded"
    )
    patience: float = Field(
        0.25, ge=0, le=5, description="How long the clock waits for a stream's next command, s"
    )


class SimulatorNode(FoldBackNode):
    """Steps on a thread of its own. It writes the cell file, rather than reads it."""

    def __init__(self) -> None:
        super().__init__(SIMULATOR)
        self._options = self.settings(SimulatorSettings)
        world = World(self.settings(Scene))
        _compile_cloth(world)
        look_before_starting(self, 0, world.cell.controlled)
        self._port = open_port(self, world, self._options.enabled)
        self._robot = self._port.robot
        self._lock = threading.Lock()
        self._reported_at = 0.0
        self._ticker = endpoints.publisher(self, Clock, "/clock", 1)
        self._tracer = endpoints.publisher(self, Trace, TRACE_TOPIC, TRACE_DEPTH)
        self._clouds = CloudPublisher(images=world.scene.source == "depth")
        self.serve(Inject, INJECT_SERVICE, self._inject)
        self.serve(Score, "simulator/score", self._score)
        self.serve(NextGarment, NEXT_GARMENT_SERVICE, self._next_garment)
        self.create_service(Trigger, WITNESS_SERVICE, self._witness)
        self.create_wall_timer(GUARD_SECONDS, self._supervise)
        if self.cell_file:
            save_cell(world.cell, self.cell_file)
        self._closing = False
        self._stepper = threading.Thread(target=self._run, daemon=True)
        self._stepper.start()

    def wind_down(self, reason: FoldBackError) -> None:
        self._closing = True
        self._stepper.join(_WIND_DOWN_SECONDS)
        if not self._stepper.is_alive():
            self._clouds.close()

    def _supervise(self) -> None:
        # A two-way bridge would carry our state into the real robot's network.
        leave_if_other_robot(self, robot=self._robot.world.cell.controlled)
        if not (self._closing or self._stepper.is_alive()):
            raise RuntimeError("the simulation crashed")

    def _run(self) -> None:
        """The clock never catches up on lost time, and waits for a stream that lags."""
        due = time.monotonic()
        while not self._closing:
            streaming = self._port.streaming()
            with self._lock:
                seconds = self._step()
            factor = self._options.real_time_factor
            if not streaming:
                factor = min(factor, 1.0)
            due = max(due + seconds / factor, time.monotonic())
            if streaming:
                self._port.await_commands(self._options.patience)
            time.sleep(max(0.0, due - time.monotonic()))

    def _step(self) -> float:
        robot = self._robot
        before = robot.world.time
        self._port.take_commands()
        self._trace()
        seconds = _RESTING_STEP if before > robot.sent_at + _RESTING_AFTER else TICK_SECONDS
        robot.advance(seconds)
        self._report(everything=robot.world.time >= self._reported_at + _REPORT_SECONDS)
        self._clouds.update(robot.world, robot.sent_at)
        self._ticker.publish(Clock(clock=time_to_msg(round(robot.world.time, 6))))
        return seconds

    def _report(self, everything: bool) -> None:
        if everything:
            self._reported_at = self._robot.world.time
        self._port.report(everything)

    def _trace(self) -> None:
        robot, world = self._robot, self._robot.world
        if self._tracer.get_subscription_count():
            self._tracer.publish(
                Trace(
                    stamp=time_to_msg(world.time),
                    **joints_to_msg(world.joints, "joints"),
                    **joints_to_msg(robot.sent, "command"),
                    commanded=robot.sent_at == world.time,
                )
            )

    def _inject(self, request: Inject.Request, response: Inject.Response) -> None:
        if request.fault not in self._port.FAULTS or request.arm not in ARMS:
            raise bad_input(
                f"no fault {request.fault!r} of arm {request.arm}; "
                f"the faults are {', '.join(sorted(self._port.FAULTS))}, and the arms {ARMS}"
            )
        with self._lock:
            self._robot.inject(fault := Fault(request.fault), request.active, request.arm)
            self._report(everything=True)
            response.stamp = time_to_msg(self._disturb_cell(fault, request.active))

    def _disturb_cell(self, fault: Fault, active: bool) -> float:
        """The faults that are not the robot's. Returns when any fault takes effect."""
        world = self._robot.world
        if fault == Fault.UNPLUGGED_CAMERA:
            self._clouds.unplugged = active
        elif fault == Fault.VISITOR and active:
            return world.send_visitor()
        elif fault == Fault.VISITOR:
            world.visitor = None
        return world.time

    def _next_garment(self, request: NextGarment.Request, response: NextGarment.Response) -> None:
        with self._lock:
            world = self._robot.world
            if any(map(world.cloth.holds, ARMS)):
                raise FoldBackError(ErrorCode.CLOTH_HELD, "a gripper still holds the last garment")
            scene = world.scene.followed_by(request.garment, request.start)
            self._robot.world = world.with_garment(scene)
        response.garment, response.seed = scene.garment, scene.seed

    def _witness(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self._lock:
            response.message = json.dumps(sight_of(self._robot.world)._asdict())
        response.success = True
        return response

    def _score(self, request: Score.Request, response: Score.Response) -> None:
        try:
            events = json.loads(request.events or "[]")
        except ValueError as error:
            raise bad_input(f"the events are not JSON: {error}") from None
        with self._lock:
            world = self._robot.world
            scored = score_laundry(world) if world.scene.pile else score(world).as_dict()
            response.score = json.dumps(scored)
            if self._options.out:
                write_pictures(world, events, Path(self._options.out))


def _compile_cloth(world: World) -> None:
    """On a spare cloth, or the clock would stand still for the compiler at the first grasp."""
    cloth = Cloth(world.garment)
    tip = cloth.vertices.mean(axis=0)
    cloth.pinch(0, tip, np.array([0.0, 1.0, 0.0]))
    cloth.advance(_RESTING_STEP, np.stack([tip + 0.001, tip]))


def main() -> None:
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
