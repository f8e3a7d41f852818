"""`foldback enable`"""

import typer

from foldback_ros.bringup.workspace import activate
from foldback_tools.commands.robot_options import Timeout


def enable(timeout: Timeout = 8) -> None:
    """Reset and enable the robot. Grippers that need it are calibrated, and so close and open."""
    activate()
    from foldback_executor.ros.enabling import Enabler
    from foldback_ros.nodes.running import background_node

    with background_node("foldback_enable") as node:
        done = Enabler(node, timeout).enable()
    typer.echo("; ".join([*done, "the robot is ready"]))
