"""The simulator's node as a scripted operator's table. Import it after `activate`."""

import threading
from contextlib import ExitStack

from foldback_core.cell import Cell
from foldback_executor.ros.enabling import Enabler
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.simulation import RemoteScorer
from foldback_ros.remote.simulator_controls import SimulatorControls, Witness, next_garment
from foldback_sim.cell.witness import Sight
from foldback_sim.ros.faults import Fault

_WAIT_SECONDS = 60.0
_REACTION_SECONDS = 2.5
"""Of commands to the arms, which begin with the executor's lead-in."""
_HALTING_SECONDS = 0.5


class SimulatorNodeCell:
    """The `SimulatedCell`. Make it only on the simulation's own domain, and close it."""

    def __init__(self, processes: NodeProcesses, cell: Cell) -> None:
        self._is_baxter, self._nodes = not cell.controlled, ExitStack()
        self._node = node = self._nodes.enter_context(background_node("scripted_operator"))
        self._witness = Witness(node)
        self._scorer = RemoteScorer(node, processes)
        self._pressing: threading.Thread | None = None
        self._watching = self._nodes.enter_context(ExitStack())

    def close(self) -> None:
        self._nodes.close()

    def press_stop_soon(self) -> None:
        node = self._watching.enter_context(background_node("scripted_stop"))
        self._controls = controls = SimulatorControls(node)

        def press() -> None:
            if holds_within(lambda: controls.streamed > _REACTION_SECONDS, _WAIT_SECONDS):
                controls.inject(Fault.ESTOP)
                controls.wait(_HALTING_SECONDS)

        self._pressing = threading.Thread(target=press, daemon=True)
        self._pressing.start()

    def clear_stop(self) -> None:
        self._controls.inject(Fault.ESTOP, active=False)
        self._watching.close()  # Reading the trace is most of a process's work.
        if self._is_baxter:
            with background_node("foldback_enable") as node:
                Enabler(node, _WAIT_SECONDS).enable()

    def lay_cloth(self) -> None:
        next_garment(self._node)

    def sight(self) -> Sight:
        if self._pressing:
            self._pressing.join(_WAIT_SECONDS)
        return Sight(**self._witness.look())

    def is_neat(self) -> bool:
        return bool(self._scorer.score([])["neat"])
