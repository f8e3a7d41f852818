"""FoldBack on a real cell. The bridge to Baxter and the ZED wrapper are started separately."""

from collections.abc import Mapping

from foldback_ros.bringup.graph import NodeSpec, cell_nodes
from foldback_ros.bringup.launching import SWITCH, argument, describe
from launch import LaunchDescription


def _graph(values: Mapping[str, str]) -> list[NodeSpec]:
    dry_run = {"dry_run": True} if values["dry_run"] == "true" else {}
    own: dict[str, Mapping[str, object]] = {
        "executor": {"speed_scale": values["speed_scale"], **dry_run},
        "camera": {"source": values["camera"]},
        "fold_server": dry_run,
    }
    return cell_nodes(values["cell_file"], values["use_sim_time"] == "true", values["model"], own)


def generate_launch_description() -> LaunchDescription:
    arguments = [
        argument("cell_file", "", "From `foldback calibrate`. Without it, nothing moves"),
        argument("speed_scale", "", "Share of the demonstrations' speed; low if left empty"),
        argument("dry_run", "false", "Plan, check and draw every goal, but never move", SWITCH),
        argument("camera", "", "`topic` for the ZED wrapper (the default), or `zed` for the SDK"),
        argument("use_sim_time", "false", "Follow /clock, as against a simulator", SWITCH),
    ]
    return describe(arguments, _graph)
