"""`foldback up`: the simulated node graph, without `ros2 launch`."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import NAMESPACE, SERVER, THIS_MACHINE_ONLY, simulated_nodes
from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.commands.robot_options import Namespace
from foldback_tools.commands.scene_options import with_scene

if TYPE_CHECKING:
    from foldback_ros.bringup.processes import NodeProcesses

_SpeedScale = Annotated[float, typer.Option(help="Share of the demonstrations' speed.")]
_ParamsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A ROS parameter file; flags override it.")
]


@with_scene()
def up(
    scene: Scene,
    method: options.MethodName = None,
    planner: options.Planner = "",
    model: options.Model = None,
    speed_scale: _SpeedScale = 1.0,
    namespace: Namespace = NAMESPACE,
    params_file: _ParamsFile = None,
) -> None:
    """Run the simulated cell and FoldBack's nodes on your ROS domain, until Ctrl-C."""
    from foldback_ros.bringup.processes import NodeProcesses
    from foldback_ros.bringup.workspace import activate
    from foldback_ros.nodes.params_file import with_params_file

    own: dict[str, dict[str, object]] = {
        SERVER: {"method.name": options.method_from(method, planner).name},
        "policy": {"planner": planner},
        "executor": {"speed_scale": speed_scale},
    }
    activate()
    os.environ.update(THIS_MACHINE_ONLY)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), NodeProcesses(namespace, echo=True) as processes:
        values = scene.model_dump(mode="json")
        nodes = simulated_nodes(values, processes.folder, str(model or ""), own)
        processes.start(with_params_file(nodes, params_file, namespace) if params_file else nodes)
        _announce(processes, namespace)
        _supervise(processes)


def _announce(processes: "NodeProcesses", namespace: str) -> None:
    from foldback_ros.nodes.running import background_node
    from foldback_ros.remote.simulation import await_nodes

    with background_node("up", namespace) as node:
        await_nodes(node, processes)
        action, domain = node.resolve_topic_name("fold"), node.context.get_domain_id()
    typer.echo(f"ready: send goals to {action} on ROS domain {domain}; Ctrl-C ends the nodes")


def _supervise(processes: "NodeProcesses") -> None:
    """Outlive a dead node: the others stop the arms, and name it in the goal's result."""
    while processes.running:
        for name in list(processes.running):
            try:
                processes.check(name)
            except FoldBackError as error:
                if error.code != ErrorCode.NODE_DEAD:
                    raise
                typer.echo(f"foldback: {error}", err=True)
                processes.stop(name)
        time.sleep(0.2)
    raise FoldBackError(ErrorCode.NODE_DEAD, "every node has exited")
