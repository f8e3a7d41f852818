"""The page of commands, from Typer's own description of them."""

from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path
from typing import Any, get_args

from foldback_tools.cli import COMMANDS, all_commands
from foldback_tools.commands import scene_options

from .markdown import blocks, code, fenced, table
from .sources import definition

_HEADING = ("Flag", "Default", "Meaning")
_VALUE_NAMES = {int: "N", float: "X", Path: "PATH"}
_SCENE_FLAGS = [each.arg for each in definition(scene_options.scene_from).args.args]


def _value_name(flag: Any) -> str:
    kind = flag.type_descriptor.annotation
    return flag.metavar or _VALUE_NAMES.get(kind, "|".join(map(str, get_args(kind))) or "TEXT")


def _row(flag: Any) -> tuple[str, str, str]:
    name, default = " / ".join([*flag.opts, *flag.secondary_opts]), flag.default
    if flag.param_type_name == "argument":
        name = flag.name.upper()
    elif flag.is_flag:
        default = flag.opts[0] if default else None
    else:
        name += f" {_value_name(flag)}"
    low, high = getattr(flag, "min", None), getattr(flag, "max", None)
    bounds = "".join(
        f" At {w} {v:,}." for w, v in (("least", low), ("most", high)) if v is not None
    )
    shown = "required" if flag.required else code("" if default is None else default)
    return code(name), shown, f"{flag.help or ''}{bounds}"


def _command(name: str, command: Any, scene: list[tuple[str, str, str]]) -> str:
    arguments = [each.name.upper() for each in command.params if each.param_type_name == "argument"]
    rows, note = [_row(flag) for flag in command.params], ""
    if {flag.name for flag in command.params} >= set(_SCENE_FLAGS):
        rows = [row for row in rows if row not in scene]
        note = "It also takes the [scene flags](#scene-flags)."
    usage = fenced(" ".join(["foldback", name, *arguments, "[FLAGS]"]))
    return blocks(f"### {name}", usage, cleandoc(command.help), table(_HEADING, rows), note)


def page() -> Iterator[str]:
    commands = all_commands()
    scene = [_row(flag) for flag in commands["fold"].params if flag.name in _SCENE_FLAGS]
    for title, names in COMMANDS.items():
        yield f"## {title.title()}"
        for name in (each.rstrip("_").replace("_", "-") for each in names):
            yield _command(name, commands[name], scene)
    yield "## Scene flags"
    yield "The seed draws what has no default. [`Scene`](settings.md#scene) gives the bounds."
    yield table(_HEADING, scene)
