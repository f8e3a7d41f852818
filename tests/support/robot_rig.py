"""A simulator and an executor in processes of their own, with the test as their client."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from foldback_core.errors import FoldBackError
from foldback_executor.ros.enabling import Enabler
from foldback_ros.graph import NodeSpec
from foldback_ros.remote_executor import RemoteExecutor
from foldback_ros.simulator_controls import SimulatorControls
from foldback_ros.waiting import wait_until


def simulator_spec(folder, **parameters):
    given = {"cell_file": str(folder / "cell.yaml"), "real_time_factor": 20.0, "patience": 0.1}
    return NodeSpec("simulator", "foldback_sim.ros.node", given | parameters)


def executor_spec(folder, **parameters):
    given = {
        "cell_file": str(folder / "cell.yaml"),
        "cell_timeout": 120.0,
        "use_sim_time": True,
        "speed_scale": 1.0,
        "lead_in": 0.05,
        "claim_timeout": 10.0,
    }
    return NodeSpec("executor", "foldback_executor.ros.node", given | parameters)


def failure(call, *arguments):
    with pytest.raises(FoldBackError) as caught:
        call(*arguments)
    return caught.value


class Rig:
    def __init__(self, nodes, probe):
        self.nodes, self.probe = nodes, probe
        self.sim, self.arms = SimulatorControls(probe), RemoteExecutor(probe)
        self._pool = ThreadPoolExecutor(1)
        self._enabler = None

    def start(self, simulator=None, **executor):
        folder = self.nodes.folder
        self.nodes.start(
            [simulator_spec(folder, **simulator or {}), executor_spec(folder, **executor)]
        )
        wait_until(lambda: self.sim.now, 120, "the simulator", self.nodes.check)
        return self

    def enable(self):
        self._enabler = self._enabler or Enabler(self.probe, 20)
        return self._enabler.enable()

    def under_way(self, actions, seconds):
        """Start a motion, and return its future once it has run for that long."""
        future = self._pool.submit(self.arms.execute, actions)
        wait_until(lambda: self.sim.streaming or future.done(), 60, "the stream")
        self.sim.wait(seconds)
        return future

    def recover(self):
        """What an operator does after a stop."""
        self.arms.claim()
        if self.arms.state().hands[:, 7].any():
            self.arms.release()
        return self.arms.home()
