"""Turns the node graph into actions for `ros2 launch`. Runs on the system's Python."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from foldback_ros.bringup.graph import NAMESPACE, NODE_ENVIRONMENT, REFUSED_TO_START, NodeSpec
from foldback_ros.nodes.params_file import with_params_file
from launch import LaunchContext, LaunchDescription

SWITCH = ["true", "false"]


def argument(name: str, default: str, description: str, choices: list[str] | None = None) -> Any:
    return DeclareLaunchArgument(
        name, default_value=default, description=description, choices=choices
    )


def describe(
    entities: list[Any], graph: Callable[[Mapping[str, str]], list[NodeSpec]]
) -> LaunchDescription:
    """`entities`, the arguments that both launch files have, and the nodes of `graph(values)`."""

    def start(context: LaunchContext) -> list[Any]:
        values = context.launch_configurations
        nodes = graph(values)
        if values["params_file"]:
            path = Path(values["params_file"]).expanduser()
            nodes = with_params_file(nodes, path, values["namespace"])
        actions = [_action(node, values["namespace"]) for node in nodes]
        if values["rviz"] == "true":
            simulated = any(node.parameters.get("use_sim_time") for node in nodes)
            actions += _viewer(values["namespace"], simulated)
        return actions

    return LaunchDescription(
        [
            *entities,
            argument("model", "", "A folder from `foldback train`; empty for the shipped models"),
            argument("params_file", "", "A ROS parameter file; the other arguments override it"),
            argument("namespace", NAMESPACE, "The namespace of the nodes and of the Fold action"),
            argument("rviz", "false", "Start rviz2 and robot_state_publisher", SWITCH),
            OpaqueFunction(function=start),
        ]
    )


def _action(node: NodeSpec, namespace: str) -> Node:
    def on_exit(event: Any, _context: LaunchContext) -> Any:
        # A node that dies later leaves the others running, to stop the arms and to say why.
        refused = event.returncode == REFUSED_TO_START
        return Shutdown(reason=f"the {node.name} node refused to start") if refused else None

    return Node(
        package=node.package,
        executable=node.name,
        namespace=namespace,
        parameters=[dict(node.parameters)] if node.parameters else None,
        additional_env=NODE_ENVIRONMENT,
        output="screen",
        on_exit=on_exit,
    )


def _viewer(namespace: str, use_sim_time: bool) -> list[Node]:
    urdf = files("foldback_core").joinpath("robot/baxter.urdf").read_text()
    config = get_package_share_path("foldback_bringup") / "config" / "foldback.rviz"
    return [
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            namespace=namespace,
            parameters=[{"robot_description": urdf, "use_sim_time": use_sim_time}],
            remappings=[("joint_states", "/robot/joint_states")],
        ),
        Node(
            package="rviz2",
            executable="rviz2",
            namespace=namespace,
            arguments=["-d", str(config)],
            parameters=[{"use_sim_time": use_sim_time}],
        ),
    ]
