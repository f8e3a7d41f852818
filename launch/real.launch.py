"""FoldBack on a real cell. The robot's and the camera's drivers are started separately."""

from collections.abc import Mapping

from foldback_ros.bringup.graph import NodeSpec, cell_nodes
from foldback_ros.bringup.launching import SWITCH, argument, describe
from launch import LaunchDescription


def _graph(values: Mapping[str, str]) -> list[NodeSpec]:
    def switched_on(*names: str) -> dict[str, bool]:
        """One left off is not passed on, so that a `params_file` can still turn it on."""
        return {name: True for name in names if values[name] == "true"}

    own: dict[str, Mapping[str, object]] = {
        "executor": {
            "speed_scale": values["speed_scale"],
            "robot": values["robot"],
            **switched_on("dry_run", "simulated", "accept_robot_error"),
        },
        "camera": {"source": values["camera"]},
        "policy": {"planner": values["planner"]},
        "fold_server": {"method.name": values["method"], **switched_on("dry_run", "simulated")},
    }
    use_sim_time = bool(switched_on("use_sim_time", "simulated"))
    return cell_nodes(values["cell_file"], use_sim_time, values["model"], own)


def generate_launch_description() -> LaunchDescription:
    arguments = [
        argument("cell_file", "", "From `foldback calibrate`. Without it, nothing moves"),
        argument("robot", "", "baxter or ur5e-pair; if empty, whichever the cell file has"),
        argument("speed_scale", "", "Share of the demonstrations' speed; low if left empty"),
        argument("dry_run", "false", "Plan, check and draw every goal, but never move", SWITCH),
        argument("camera", "", "`topic` for clouds (the default), `zed` for the SDK, or `depth`"),
        argument("use_sim_time", "false", "Follow /clock, as against a simulator", SWITCH),
        argument("simulated", "false", "Rehearse: command only a simulator, on its clock", SWITCH),
        argument("accept_robot_error", "false", "Move despite a standing robot error", SWITCH),
    ]
    return describe(arguments, _graph)
