"""`foldback enable`"""

from typing import Annotated

import typer

from foldback_ros.bringup.workspace import activate
from foldback_tools.commands.robot_options import Timeout

_Reset = Annotated[
    bool, typer.Option("--reset", help="Reset even if not stopped. The arms sag meanwhile.")
]


def enable(timeout: Timeout = 8, reset: _Reset = False) -> None:
    """Enable the robot, resetting it if stopped. Grippers may close and open to calibrate."""
    activate()
    from foldback_executor.ros.enabling import Enabler
    from foldback_executor.ros.hazards import STANDING_ERROR
    from foldback_ros.nodes.running import background_node

    with background_node("foldback_enable") as node:
        enabler = Enabler(node, timeout)
        done = enabler.enable(reset)
    typer.echo("; ".join([*done, STANDING_ERROR if enabler.error_stands else "the robot is ready"]))
