"""`foldback home`"""

import typer

from foldback_ros.bringup.graph import NAMESPACE
from foldback_ros.bringup.workspace import activate
from foldback_tools.commands.robot_options import Namespace, Timeout


def home(namespace: Namespace = NAMESPACE, timeout: Timeout = 10) -> None:
    """Move both empty hands to the home pose, by a checked motion."""
    activate()
    from foldback_ros.remote.borrowing import borrowed_arms

    with borrowed_arms("foldback_home", namespace, timeout) as arms:
        arms.home()
    typer.echo("the arms are home")
