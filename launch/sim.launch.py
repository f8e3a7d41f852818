"""FoldBack on the simulated cell: on the caller's ROS domain, but on this machine only."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldback_core.formats.files import user_path
from foldback_ros.bringup.graph import SIMULATOR, NodeSpec, simulated_nodes
from foldback_ros.bringup.launching import SWITCH, argument, describe
from launch import LaunchDescription

_SCENE = {
    "garment": "The garment's category, or mixed",
    "seed": "Draws whatever the other arguments leave open",
    "slip": "Corners to slip in the first two-handed lift: none, one or two",
    "size": "The flat outline in metres, such as 0.35x0.55",
    "rotate": "Turn from the category's usual pose, degrees",
    "start": "How the cloth lies at first: flat, wrinkled or crumpled",
    "pile": "So many garments lie in a pile, for the action fold_all",
    "faults": "Natural grasp failures: on or off",
    "outline": "An outline file to simulate, in place of a drawn garment",
    "bending": "The fabric's bending length, m",
    "friction": "The cloth's friction on the table",
    "camera": "Where the camera stands: wide, usual, moved or overhead",
    "robot": "baxter, ur5e-pair, or a cell file that describes a robot",
    "source": "What the camera publishes: topic, for a cloud, or depth, for images",
    "arm_meshes": "A URDF to draw the arms from",
    "depth": "The depth's faults: sharp, blended or patchy",
    "photos": "A folder of photographs with masks, for the table's surface and the print",
    "clutter": "How many other things lie on the table",
    "visitor": "When a person's arm reaches in: none, before, during or after",
}


def generate_launch_description() -> LaunchDescription:
    scratch = TemporaryDirectory(prefix="foldback-")

    def graph(values: Mapping[str, str]) -> list[NodeSpec]:
        scene: dict[str, Any] = {name: values[name] for name in _SCENE}
        scene["size"] = scene["size"] and scene["size"].split("x")
        scene["outline"] = scene["outline"] and str(user_path(scene["outline"]))
        own = {
            "executor": {"speed_scale": values["speed_scale"]},
            "policy": {"planner": values["planner"]},
            "fold_server": {"method.name": values["method"]},
        }
        nodes = simulated_nodes(scene, Path(scratch.name), values["model"], own)
        alone = values["simulator_only"] == "true"
        return [node for node in nodes if node.name == SIMULATOR or not alone]

    arguments = [
        *(argument(name, "", description) for name, description in _SCENE.items()),
        argument("speed_scale", "1.0", "Share of the demonstrations' speed"),
        argument("simulator_only", "false", "For a rehearsal of real.launch.py", SWITCH),
    ]
    return describe(arguments, graph)
