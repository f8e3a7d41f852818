"""The `foldback` command."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from foldback_core.errors import FoldBackError
from foldback_tools.commands.exit_status import exit_status
from foldback_tools.commands.missing import remedy

COMMANDS = {
    "folding": (
        "fold",
        "laundry",
        "eval",
        "reproduce",
        "plan",
        "recipe",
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
        "learn",
        "train_landmarks",
        "search_paths",
    ),
    "cell": ("calibrate", "commission", "capture", "doctor", "enable", "home", "release", "soak"),
}
_MODULES = {
    name.rstrip("_").replace("_", "-"): (group, name)
    for group, names in COMMANDS.items()
    for name in names
}
_BRIEF = ("cloud", "plan")
"""Commands that end within seconds, and would spend a fifth of that in seeking garbage."""


class _Commands(TyperGroup):
    """Imports a command's module only when that command is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # An unknown name needs them all, to suggest the nearest.
        for command in [cmd_name] if cmd_name in _MODULES else _MODULES:
            if command not in self.commands:
                group, name = _MODULES[command]
                function = getattr(import_module(f"foldback_tools.commands.{group}.{name}"), name)
                alone = typer.Typer(add_completion=False)
                alone.command(command, rich_help_panel=group.title())(function)
                self.commands[command] = get_command(alone)
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


@app.callback()
def _about() -> None:
    """Fold garments with Baxter, and recover from failed grasps."""


def all_commands() -> dict[str, Any]:
    """Each command by its name, as Click describes it."""
    group: Any = get_command(app)
    return {name: group.get_command(None, name) for name in _MODULES}


def main() -> None:
    # Python ends by seeking garbage among all that PyTorch and Numba made, which takes 0.3 s.
    atexit.register(gc.freeze)
    if brief := sys.argv[1:2] and sys.argv[1] in _BRIEF:
        gc.disable()
    try:
        app()
    except FoldBackError as error:
        typer.echo(f"foldback: {error}{remedy(error.message)}", err=True)
        sys.exit(exit_status(error.code))
    except (OSError, ImportError) as error:
        typer.echo(f"foldback: {error}{remedy(str(error))}", err=True)
        sys.exit(2)
    finally:
        if brief:
            gc.freeze()
            gc.enable()
