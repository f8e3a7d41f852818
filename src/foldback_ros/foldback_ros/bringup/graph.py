"""The node graph, described once for the launch files and for `foldback up`.

`ros2 launch` runs on the system's Python, so all that this imports needs only the standard library.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from foldback_core.formats.files import user_path

NAMESPACE = "foldback"
SERVER = "fold_server"
SIMULATOR = "simulator"
ROLES = ("camera", "policy", "monitor", "executor")
"""The nodes that the Fold server calls."""
EVENT_DEPTH = 100
"""The queue of events and feedback, which come in bursts."""

NODE_ENVIRONMENT = {
    # Idle thread pools spin, and would starve the command stream.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Each request has a new thread. glibc would give those up to eight heaps a core, and each heap
    # keeps the large arrays that were freed in it.
    "MALLOC_ARENA_MAX": "1",
}
FAST_DDS_PROFILE = {"FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("fastdds.xml"))}
THIS_MACHINE_ONLY = FAST_DDS_PROFILE | {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",  # Zenoh ignores the discovery range.
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
    "FASTDDS_ENVIRONMENT_FILE": "",
    "SKIP_DEFAULT_XML": "1",  # Or Fast DDS reads a profile from the working directory.
}
"""The environment of every simulation. It overrides each setting that could name another host."""
DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "TERM")
"""Before a command: it gets SIGTERM when the thread that started it ends, however that ends."""
REFUSED_TO_START = 2
"""A node's exit status for a bad parameter, cell file or model."""
REPLACES = "replaces.txt"
"""In a fitted monitor's folder, the `monitor_digest` of the one that it stands in for."""
START_SECONDS = 300.0
"""How long a simulation may take to come up: it compiles its cloth kernel on first use."""


@dataclass(frozen=True)
class NodeSpec:
    """One process. `name` is also its executable's, in the package that `module` belongs to."""

    name: str
    module: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def simulated(self) -> bool:
        """Whether this is the simulator, or an executor that commands nothing else."""
        return self.name == SIMULATOR or self.parameters.get("simulated") is True

    def given(self, parameters: Mapping[str, Any]) -> Self:
        """With these parameters too, but for those that are None or empty."""
        chosen = {name: value for name, value in parameters.items() if value not in (None, "")}
        return replace(self, parameters={**self.parameters, **chosen})


def run_mode(dry_run: bool, simulated: bool) -> str:
    """What start-up tells the operator."""
    if simulated:
        effect = "no goal will move the simulated arms" if dry_run else "goals move no real arms"
        return f"SIMULATED, on this machine only: {effect}"
    return "DRY RUN: no goal will move the arms" if dry_run else "LIVE: a goal will move the arms"


def start_up_notice(nodes: list[NodeSpec]) -> str:
    """What these nodes will do with a goal, or how to join a simulator that runs alone."""
    client = "clients need RMW_IMPLEMENTATION=" + THIS_MACHINE_ONLY["RMW_IMPLEMENTATION"]
    if [node.name for node in nodes] == [SIMULATOR]:
        return (
            f"SIMULATED robot and camera only; {client}. Rehearse with: ros2 launch "
            f"foldback_bringup real.launch.py simulated:=true "
            f"cell_file:={nodes[0].parameters['cell_file']}"
            + (" camera:=depth" if nodes[0].parameters.get("source") == "depth" else "")
        )
    simulated = any(node.simulated for node in nodes)
    mode = run_mode(any(node.parameters.get("dry_run") is True for node in nodes), simulated)
    return f"{mode}; {client}" if simulated else mode


def has_monitor(model: Path) -> bool:
    """Whether a model's folder holds any file of a monitor. If not, the shipped one judges."""
    return any(user_path(model).glob("monitor.*"))


def fitted_monitor(cell_file: Path) -> Path:
    """The folder of a monitor that commissioning has fitted: `cell.yaml` has `cell.monitor`."""
    return user_path(cell_file).with_suffix(".monitor")


def monitor_digest(model: Path | None) -> str:
    """Tells the monitor in a model's folder from any other. It is `shipped` if there is none."""
    files = sorted(filter(Path.is_file, user_path(model).glob("monitor.*"))) if model else []
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest() if files else "shipped"


def monitor_for(cell_file: Path | None, model: Path | None) -> Path | None:
    """The folder of the monitor that judges in a cell, or None for the shipped one.

    That is the model's, unless commissioning found that one wanting and fitted another.
    """
    if cell_file and cell_file.name:
        replaces = fitted_monitor(cell_file) / REPLACES
        if replaces.is_file() and replaces.read_bytes() == monitor_digest(model).encode():
            return replaces.parent
    return model if model and has_monitor(model) else None


def cell_nodes(
    cell_file: str,
    use_sim_time: bool | None = None,
    model: str = "",
    own: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[NodeSpec]:
    """The five nodes that fold. `own` has further parameters, by node name."""
    # The policy and the monitor time nothing, and reading /clock would be most of their work.
    clock = {"use_sim_time": use_sim_time}
    monitors = str(monitor_for(Path(cell_file), Path(model) if model else None) or "")
    nodes = [
        NodeSpec("camera", "foldback_camera.ros.node").given(clock),
        NodeSpec("policy", "foldback_policy.ros.node").given({"model": model}),
        NodeSpec("monitor", "foldback_monitor.ros.node").given({"model": monitors}),
        NodeSpec("executor", "foldback_executor.ros.node").given(clock),
        NodeSpec(SERVER, "foldback_ros.fold_server").given(clock),
    ]
    shared = {"cell_file": cell_file}
    return [node.given(shared).given((own or {}).get(node.name, {})) for node in nodes]


def simulated_nodes(
    scene: Mapping[str, Any],
    folder: Path,
    model: str = "",
    own: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[NodeSpec]:
    """The simulator and the five nodes. It writes its cell file into the empty `folder`."""
    cell_file, own = str(folder / "cell.yaml"), dict(own or {})
    usual = {"speed_scale": 1.0, "robot": scene.get("robot")}
    own["executor"] = {**usual, **own.get("executor", {}), "simulated": True}
    own[SERVER] = {"start_timeout": START_SECONDS, **own.get(SERVER, {}), "simulated": True}
    own["camera"] = {"source": scene.get("source"), **own.get("camera", {})}
    simulator = NodeSpec(SIMULATOR, "foldback_sim.ros.node", {"cell_file": cell_file})
    nodes = cell_nodes(cell_file, True, model, own)
    return [
        simulator.given(scene).given(own.get(SIMULATOR, {})),
        *(node.given({"cell_timeout": START_SECONDS}) for node in nodes),
    ]
