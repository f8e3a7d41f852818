"""A simulator and an executor in processes of their own, with the test as their client."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from foldback_core.errors import FoldBackError
from foldback_executor.ros.enabling import Enabler
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.bringup.isolation import isolated
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.executor import RemoteExecutor
from foldback_ros.remote.simulator_controls import SimulatorControls
from foldback_tools.cell.soak.stops import measure_stop


def simulator_spec(folder, **parameters):
    given = {"cell_file": str(folder / "cell.yaml"), "real_time_factor": 2.0}
    return NodeSpec("simulator", "foldback_sim.ros.node", given | parameters)


def executor_spec(folder, **parameters):
    given = {
        "cell_file": str(folder / "cell.yaml"),
        "cell_timeout": 120.0,
        "use_sim_time": True,
        "speed_scale": 1.0,
        "lead_in": 0.05,
        "claim_timeout": 10.0,
        "pause_after": 10.0,
    }
    return NodeSpec("executor", "foldback_executor.ros.node", given | parameters)


def failure(call, *arguments):
    with pytest.raises(FoldBackError) as caught:
        call(*arguments)
    return caught.value


def rise(state, height=0.25, steps=8, closed=0):
    """Grip or not where the hands are, then move straight up."""
    actions = np.tile(state.hands, (steps + 1, 1, 1))
    actions[..., 2] += np.linspace(0, height, steps + 1)[:, None]
    actions[..., 7] = closed
    return actions


@contextmanager
def shared_rig(simulator=None, **executor):
    """For a module's tests to share."""
    with isolated(), NodeProcesses(echo=True) as nodes, background_node("probe") as probe:
        yield Rig(nodes, probe).start(simulator, **executor)


class Rig:
    def __init__(self, nodes, probe):
        self.nodes, self.probe = nodes, probe
        self.sim, self.arms = SimulatorControls(probe), RemoteExecutor(probe)
        self._pool = ThreadPoolExecutor(1)

    def start(self, simulator=None, **executor):
        folder = self.nodes.folder
        self.nodes.start(
            [simulator_spec(folder, **simulator or {}), executor_spec(folder, **executor)]
        )
        wait_until(lambda: self.sim.now, 120, "the simulator", self.nodes.check)
        return self

    def enable(self):
        with background_node("enabler") as node:
            return Enabler(node, 30).enable()

    def under_way(self, actions, angle=0.05):
        """Start a motion, and return its future once a joint has turned by `angle`."""
        start, future = self.sim.now, self._pool.submit(self.arms.execute, actions)

        def begun():
            track = self.sim.track(start)
            return track.commanded.any() and np.ptp(track.joints, axis=0).max() >= angle

        wait_until(lambda: begun() or future.done(), 60, "the arms to move")
        return future

    def stop_after(self, fault_at, known_at, cell=None):
        self.sim.wait(0.6)
        return measure_stop(self.sim.track(fault_at - 0.5), fault_at, known_at, cell)

    @contextmanager
    def fault(self, name, arm=0):
        try:
            yield self.sim.inject(name, True, arm)
        finally:
            self.sim.inject(name, False)

    def recover(self):
        """What an operator does after a stop."""
        self.arms.claim()
        if self.arms.state().hands[:, 7].any():
            self.arms.release()
        return self.arms.home()
