"""Turns the node graph into actions for `ros2 launch`. Runs on the system's Python."""

import json
import re
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_path
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, SetEnvironmentVariable
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from foldback_core.errors import bad_input
from foldback_core.formats.files import user_path
from foldback_ros.bringup.graph import (
    DIE_WITH_PARENT,
    NAMESPACE,
    NODE_ENVIRONMENT,
    REFUSED_TO_START,
    THIS_MACHINE_ONLY,
    NodeSpec,
    start_up_notice,
)
from foldback_ros.bringup.launch_arguments import refuse_unknown
from foldback_ros.nodes.params_file import with_params_file
from foldback_ros.rviz.remapping import remappings
from launch import LaunchContext, LaunchDescription

SWITCH = ["true", "false"]


def argument(name: str, default: str, description: str, choices: list[str] | None = None) -> Any:
    return DeclareLaunchArgument(
        name, default_value=default, description=description, choices=choices
    )


def describe(
    arguments: list[Any], graph: Callable[[Mapping[str, str]], list[NodeSpec]]
) -> LaunchDescription:
    """`arguments`, those that both launch files have, and the nodes of `graph(values)`."""

    def start(context: LaunchContext) -> list[Any]:
        _check_names(context, description)
        values = context.launch_configurations
        nodes = graph(values)
        if values["params_file"]:
            path = user_path(values["params_file"])
            nodes = with_params_file(nodes, path, values["namespace"])
        return _actions(nodes, values)

    description = LaunchDescription(
        [
            *arguments,
            argument("model", "", "A folder from `foldback train`; empty for the shipped models"),
            argument("planner", "", "module:Class or file.py:Class; empty for FoldBack's own"),
            argument("method", "", "The method of goals that name none, such as chunks"),
            argument("params_file", "", "A ROS parameter file; the other arguments override it"),
            argument("namespace", NAMESPACE, "The namespace of the nodes and of the Fold action"),
            argument("rviz", "false", "Start rviz2 and robot_state_publisher", SWITCH),
            OpaqueFunction(function=start),
        ]
    )
    return description


def _check_names(context: LaunchContext, ours: LaunchDescription) -> None:
    # `ros2 launch` includes the file that it is given from a description of its own. That is out
    # of sight only if a timer or an event handler included this file.
    root = getattr(context.locals.event, "launch_description", LaunchDescription())
    outermost = [inner for entity in root.entities for inner in entity.describe_sub_entities()]
    declared = {each.name for file in (root, ours) for each in file.get_launch_arguments()}
    refuse_unknown(context.launch_configurations, sorted(declared), ours not in outermost)


def _actions(nodes: list[NodeSpec], values: Mapping[str, str]) -> list[Any]:
    confined = THIS_MACHINE_ONLY if any(node.simulated for node in nodes) else {}
    actions = [
        *(SetEnvironmentVariable(name, value) for name, value in confined.items()),
        LogInfo(msg=start_up_notice(nodes)),
        *(_node(node, values) for node in nodes),
    ]
    if values["rviz"] == "true":
        actions += _viewer(nodes, values)
    return actions


def _process(package: str, executable: str, values: Mapping[str, str], **options: Any) -> Node:
    """One that ends with `ros2 launch`, which on SIGTERM or SIGKILL tells its children nothing."""
    prefix = list(DIE_WITH_PARENT)
    if re.match(values.get("launch-prefix-filter", ""), executable):
        prefix.append(values.get("launch-prefix", ""))  # Ours would replace the user's.
    return Node(
        package=package,
        executable=executable,
        exec_name=executable,  # Or the output would be labelled with the prefix.
        namespace=values["namespace"],
        prefix=" ".join(prefix),
        **options,
    )


def _node(node: NodeSpec, values: Mapping[str, str]) -> Node:
    def on_exit(event: Any, _context: LaunchContext) -> None:
        # A node that dies later leaves the others running, to stop the arms and to say why.
        if event.returncode == REFUSED_TO_START:
            # This ends the launch with status 1, where a `Shutdown` action would give 0.
            raise bad_input(f"the {node.name} node refused to start")

    return _process(
        node.package,
        node.name,
        values,
        parameters=[dict(node.parameters)] if node.parameters else None,
        additional_env=NODE_ENVIRONMENT,
        output="screen",
        on_exit=on_exit,
    )


def _robot_descriptions(robot: str) -> dict[str, str]:
    """A URDF for each topic of joint states, of a robot's name or cell file."""
    program = Path(get_package_prefix("foldback_ros"), "lib", "foldback_ros", "describe_robot")
    done = subprocess.run([program, robot or "baxter"], capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise bad_input(f"cannot show the robot: {done.stderr.strip()}")
    return json.loads(done.stdout)


def _viewer(nodes: list[NodeSpec], values: Mapping[str, str]) -> list[Node]:
    clock = {"use_sim_time": any(node.parameters.get("use_sim_time") for node in nodes)}
    camera = next((node.parameters for node in nodes if node.name == "camera"), {})
    descriptions = _robot_descriptions(values.get("cell_file") or values["robot"])
    config = get_package_share_path("foldback_bringup") / "config" / "foldback.rviz"
    names = ("robot_state_publisher", "right_state_publisher")
    return [
        *(
            _process(
                "robot_state_publisher",
                "robot_state_publisher",
                values,
                name=name,
                parameters=[{"robot_description": ParameterValue(urdf, value_type=str), **clock}],
                remappings=[("joint_states", topic)],
            )
            for name, (topic, urdf) in zip(names, descriptions.items(), strict=False)
        ),
        _process(
            "rviz2",
            "rviz2",
            values,
            arguments=["-d", str(config)],
            parameters=[clock],
            remappings=remappings(config, values["namespace"], camera),
        ),
    ]
