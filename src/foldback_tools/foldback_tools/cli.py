"""The `foldback` command."""

import sys
from importlib import import_module

import typer

from foldback_core.errors import FoldBackError
from foldback_tools.exit_status import exit_status
from foldback_tools.missing import remedy

COMMANDS: tuple[str, ...] = (
    "fold",
    "eval",
    "reproduce",
    "plan",
    "demos",
    "record",
    "import_",
    "export",
    "inspect",
    "train",
    "score",
    "bench",
    "up",
    "enable",
    "home",
    "release",
    "soak",
    "cloud",
    "calibrate",
    "doctor",
    "report",
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """Fold garments with Baxter, and recover from failed grasps."""


for _name in COMMANDS:
    _module = import_module(f"foldback_tools.commands.{_name}")
    app.command(_name.rstrip("_"))(getattr(_module, _name))


def main() -> None:
    try:
        app()
    except FoldBackError as error:
        typer.echo(f"foldback: {error}{remedy(error.message)}", err=True)
        sys.exit(exit_status(error.code))
    except (OSError, ImportError) as error:
        typer.echo(f"foldback: {error}{remedy(str(error))}", err=True)
        sys.exit(2)
