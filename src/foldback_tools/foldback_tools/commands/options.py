"""Flags that several commands share, and the printing of a result."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.formats.files import user_path
from foldback_core.settings import METHODS, FoldChoice, Method, method_named
from foldback_garments.categories import CATEGORIES

Garment = Annotated[str, typer.Option(help=f"One of {', '.join(CATEGORIES)}.")]
Seed = Annotated[int, typer.Option(help="Draws whatever the other flags leave open.")]
MethodName = Annotated[
    str | None, typer.Option("--method", help=f"One of {', '.join(METHODS)}; the first by default.")
]
Planner = Annotated[
    str, typer.Option(metavar="MODULE:CLASS", help="A planner of your own; also FILE.py:CLASS.")
]
Robot = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="baxter, ur5e-pair, or a cell file's robot.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a setting of the method."),
]
Model = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A trained model, instead of the shipped one.")
]
PutAside = Annotated[
    bool,
    typer.Option("--put-aside", help="Drag the fold to `aside`, and judge it there."),
]
Fold = Annotated[
    str,
    typer.Option(metavar="NAME|FILE", help="A recipe: quarters, thirds, or a file of your own."),
]
Fit = Annotated[
    str | None, typer.Option(metavar="WxL", help="Fold to fit this rectangle, in metres.")
]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="Processes; one per core.")]
Ray = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster instead.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def overrides_from(assignments: list[str] | None) -> dict[str, Any]:
    """The names and values of `--set` flags. A dotted name sets one value of a group."""
    overrides: dict[str, Any] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise bad_input(f"--set {assignment!r} is not NAME=VALUE")
        *groups, leaf = name.split(".")
        values = overrides
        for group in groups:
            if not isinstance(values := values.setdefault(group, {}), dict):
                raise bad_input(f"--set gives both {group} and {name}")
        values[leaf] = value
    return overrides


def sides_from(flag: str, text: str | None) -> list[str] | None:
    sides = None if text is None else [side.strip() for side in re.split("[xX\u00d7]", text)]
    if sides is not None and len(sides) != 2:
        raise bad_input(f"{flag} {text!r} is not WxL in metres, such as 0.35x0.55")
    return sides


def fold_from(fold: str, fit: str | None) -> FoldChoice:
    """`--fold` and `--fit`, checked, and as a process in another folder can read them."""
    from foldback_garments.folds.recipe import read_recipe, shipped_recipes

    read_recipe(fold)
    fold = fold if fold in ("", *shipped_recipes()) else str(user_path(fold).absolute())
    return FoldChoice.parse({"fold": fold, "fit": sides_from("--fit", fit)}, "bad flag")


def robot_from(robot: str) -> str:
    """`--robot`, checked, and as a process in another folder can read it."""
    from foldback_core.formats.cell_file import cell_of_robot
    from foldback_core.robot.settings import SHIPPED_ROBOTS

    cell_of_robot(robot)
    return robot if robot in SHIPPED_ROBOTS else str(user_path(robot).absolute())


def method_from(name: str | None, planner: str, assignments: list[str] | None = None) -> Method:
    """The settings of `--method` and `--set`. Without a name, those that the planner asks for."""
    if name is None and planner:
        from foldback_policy.outside.loading import method_for

        name = method_for(planner)
    return method_named(Method().name if name is None else name, overrides_from(assignments))


def emit(result: dict[str, Any], as_json: bool) -> None:
    """Print a command's result: as JSON, or a line for each key and each row of a list."""
    if as_json:
        typer.echo(json.dumps(result, allow_nan=False))
        return
    for key, value in result.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            typer.echo(f"{key}:")
            for row in value:
                typer.echo("  " + "  ".join(f"{k}={_shown(v)}" for k, v in row.items()))
        else:
            typer.echo(f"{key}: {_shown(value)}")


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_shown, value))})"
    if isinstance(value, float):
        return f"{value:.3f}"
    return "n/a" if value is None else str(value)
