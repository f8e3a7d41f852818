"""How quickly the simulated arms stopped, measured on their true track.

Latency runs from when the executor could know of the cause to its last command. Stopping time runs
from the fault until no joint turns faster than 0.02 rad/s, and stopping distance is the longer of
the two fingertips' paths after the fault.

Against a simulated Baxter the clock waits for the executor, so latency leaves out the computer's
load. Heartbeats run on wall time, so where that clock runs slow, the arms travel less far after a
node dies than they would in a real cell.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import POSITION, Array
from foldback_ros.remote.simulator_controls import Track

LATENCY_LIMIT = 0.1
STOPPING_LIMIT = 0.5
"""The longest that the arms may move after a node has died, or the watch had cause to stop, s."""
_STILL_SPEED = 0.02
_STILL_SECONDS = 0.2
_HOLD_ANGLE = 0.005


@dataclass(frozen=True)
class Stop:
    latency: float | None
    """From when the executor could know to its last command; None if it was sending none."""
    seconds: float | None
    """From the fault until no joint moves; None if none moved."""
    distance: float
    """The longer fingertip path after the fault, m."""
    problems: tuple[str, ...]


def measure_stop(
    track: Track, fault_at: float, known_at: float | None, cell: Cell | None = None
) -> Stop:
    """`track` runs from before the fault until well after. A killed executor never knows."""
    problems, latency, cell = [], None, cell or Cell()
    sent = track.times[track.commanded]
    if known_at is not None and len(sent) and sent[-1] >= known_at:
        latency = float(sent[-1] - known_at)
        if latency > LATENCY_LIMIT + 1e-6:
            problems.append(f"the stop was commanded after {latency:.3f} s")
        since_fault = track.joints[track.times >= fault_at - LATENCY_LIMIT]
        apart = np.abs(since_fault - track.commands[-1]).max(axis=2)
        # Two controllers each hold the pose of their own moment.
        if (apart.min(axis=0).max() if cell.controlled else apart.max(axis=1).min()) > _HOLD_ANGLE:
            problems.append("the last command was not a measured pose")
    after = track.times >= fault_at
    times, joints = track.times[after], track.joints[after]
    speeds = np.abs(np.diff(joints, axis=0)).max(axis=(1, 2)) / np.diff(times)
    moving = times[1:][speeds > _STILL_SPEED]
    if len(moving) and moving[-1] > times[-1] - _STILL_SECONDS:
        problems.append("the arms were still moving after the goal had ended")
    seconds = float(moving[-1] - fault_at) if len(moving) else None
    return Stop(latency, seconds, _path_length(joints, cell), tuple(problems))


def overrun_at(track: Track, limit: float) -> float:
    """When a command first led a joint by more than `limit`, or else the last command's time."""
    errors = np.abs(track.commands - track.joints).max(axis=(1, 2))[track.commanded]
    sent = track.times[track.commanded]
    return float(min([*sent[errors > limit], *sent[-1:]], default=np.inf))


def summary(name: str, stops: list[Stop]) -> dict[str, Any]:
    """The worst of one cause's stops."""
    latencies = [stop.latency for stop in stops if stop.latency is not None]
    seconds = [stop.seconds for stop in stops if stop.seconds is not None]
    return {
        "cause": name,
        "faults": len(stops),
        "while_commanding": len(latencies),
        "max_latency": max(latencies, default=None),
        "max_stopping_time": max(seconds, default=None),
        "max_stopping_distance": max(stop.distance for stop in stops),
    }


def _path_length(joints: Array, cell: Cell) -> float:
    tips = np.array([hands_in(cell, row)[:, POSITION] for row in joints])
    return float(np.linalg.norm(np.diff(tips, axis=0), axis=2).sum(axis=0).max())
