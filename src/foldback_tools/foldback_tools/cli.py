"""The `foldback` command."""

import sys
from importlib import import_module

import typer

from foldback_core.errors import FoldBackError
from foldback_tools.commands.exit_status import exit_status
from foldback_tools.commands.missing import remedy

COMMANDS = {
    "folding": (
        "fold",
        "eval",
        "reproduce",
        "plan",
        "cloud",
        "score",
        "report",
        "bench",
        "bench_landmarks",
        "bench_masks",
        "up",
    ),
    "learning": (
        "demos",
        "record",
        "import_",
        "export",
        "inspect",
        "train",
        "train_landmarks",
        "search_paths",
    ),
    "cell": ("calibrate", "doctor", "enable", "home", "release", "soak"),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """Fold garments with Baxter, and recover from failed grasps."""


for _group, _names in COMMANDS.items():
    for _name in _names:
        _module = import_module(f"foldback_tools.commands.{_group}.{_name}")
        _command = _name.rstrip("_").replace("_", "-")
        app.command(_command, rich_help_panel=_group.title())(getattr(_module, _name))


def main() -> None:
    try:
        app()
    except FoldBackError as error:
        typer.echo(f"foldback: {error}{remedy(error.message)}", err=True)
        sys.exit(exit_status(error.code))
    except (OSError, ImportError) as error:
        typer.echo(f"foldback: {error}{remedy(str(error))}", err=True)
        sys.exit(2)
