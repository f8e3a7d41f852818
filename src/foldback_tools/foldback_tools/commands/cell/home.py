"""`foldback home`"""

import typer

from foldback_ros.bringup.graph import NAMESPACE
from foldback_ros.bringup.workspace import activate
from foldback_tools.commands.robot_options import Namespace, Timeout


def _warn(why: str) -> None:
    typer.echo(f"the way home is not checked for obstacles, nor watched: {why}", err=True)


def home(namespace: Namespace = NAMESPACE, timeout: Timeout = 10) -> None:
    """Move both empty hands to the home pose, by a checked motion."""
    activate()
    from foldback_ros.remote.borrowing import borrowed_arms

    with borrowed_arms("foldback_home", namespace, timeout, _warn) as arms:
        arms.home()
    typer.echo("the arms are home")
