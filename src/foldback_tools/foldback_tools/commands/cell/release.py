"""`foldback release`"""

import typer

from foldback_ros.bringup.graph import NAMESPACE
from foldback_ros.bringup.workspace import activate
from foldback_tools.commands.robot_options import Namespace, Timeout


def release(namespace: Namespace = NAMESPACE, timeout: Timeout = 10) -> None:
    """Open both grippers where they are. The arms do not move."""
    activate()
    from foldback_ros.remote.borrowing import borrowed_arms

    with borrowed_arms("foldback_release", namespace, timeout) as arms:
        arms.release()
    typer.echo("both grippers are open")
