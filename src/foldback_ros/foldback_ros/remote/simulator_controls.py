"""Injecting faults into the simulator node, and recording what its arms really do."""

import json
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from foldback_msgs.msg import Trace
from foldback_msgs.srv import Inject, NextGarment
from rclpy.node import Node
from std_srvs.srv import Trigger

from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.types import Array
from foldback_ros.messages.conversions import joints_from_msg, time_from_msg
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.waiting import ask, call, wait_until

INJECT_SERVICE = "simulator/inject"
NEXT_GARMENT_SERVICE = "simulator/next_garment"
WITNESS_SERVICE = "simulator/witness"
TRACE_TOPIC = "simulator/trace"
TRACE_DEPTH = 1000
_KEPT_STEPS = 30_000
_WAIT_SECONDS = 120.0


@dataclass(frozen=True, eq=False)
class Track:
    """N steps of the simulated arms."""

    times: Array
    joints: Array
    """(N, 2, J)"""
    commands: Array
    """(N, 2, J) the latest sent."""
    commanded: Array
    """(N,) whether one was sent in that step."""


def next_garment(node: Node, garment: str = "", start: str = "") -> str:
    """Have the simulator lay out another garment, and return its category. See `NextGarment`."""
    client = node.create_client(NextGarment, NEXT_GARMENT_SERVICE)
    try:
        wait_until(client.service_is_ready, _WAIT_SECONDS, "the simulator")
        return call(
            client, NextGarment.Request(garment=garment, start=start), _WAIT_SECONDS
        ).garment
    finally:
        node.destroy_client(client)


class Witness:
    """Asks what a person at the simulated table would see. Make it well before its use."""

    def __init__(self, node: Node) -> None:
        self._client = node.create_client(Trigger, WITNESS_SERVICE)

    def look(self) -> dict[str, Any]:
        return json.loads(
            ask(self._client, Trigger.Request(), _WAIT_SECONDS, WITNESS_SERVICE).message
        )


def _angles(steps: list[Trace], field: str) -> Array:
    return np.array([joints_from_msg(step, field) for step in steps] or np.zeros((0, 2, 7)))


class SimulatorControls:
    """`node` must be in the simulator's namespace, and spin elsewhere."""

    def __init__(self, node: Node) -> None:
        self._client = node.create_client(Inject, INJECT_SERVICE)
        self._steps: deque[Trace] = deque(maxlen=_KEPT_STEPS)
        self.now = 0.0
        """The simulated time of the latest step heard of."""
        self.streaming = False
        """Whether that step had a command."""
        self.streamed = 0.0
        """The simulated time so far in which commands came."""
        endpoints.subscribe(node, Trace, TRACE_TOPIC, self._keep, TRACE_DEPTH)

    def inject(self, fault: str, active: bool = True, arm: int = 0) -> float:
        """Start or clear a fault, and return when that happened."""
        request = Inject.Request(fault=str(fault), active=active, arm=arm)
        stamp = time_from_msg(call(self._client, request, _WAIT_SECONDS).stamp)
        wait_until(lambda: self.now >= stamp, _WAIT_SECONDS, "the simulator's trace")
        return stamp

    def wait(self, seconds: float) -> None:
        """Let simulated time pass."""
        wait_until(lambda: self._steps, _WAIT_SECONDS, "the simulator to start")
        end = self.now + seconds
        wait_until(lambda: self.now >= end, _WAIT_SECONDS, "the simulator's clock")

    def track(self, since: float = 0.0) -> Track:
        steps = [step for step in self._steps.copy() if time_from_msg(step.stamp) >= since]
        return Track(
            np.array([time_from_msg(step.stamp) for step in steps]),
            _angles(steps, "joints"),
            _angles(steps, "command"),
            np.array([step.commanded for step in steps], bool),
        )

    def _keep(self, step: Trace) -> None:
        self._steps.append(step)
        self.streamed += TICK_SECONDS * step.commanded
        self.now, self.streaming = time_from_msg(step.stamp), step.commanded
