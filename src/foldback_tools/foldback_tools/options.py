"""Flags that several commands share, and the printing of a result."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.settings import METHODS
from foldback_core.types import GARMENTS
from foldback_sim.scene import Scene

Garment = Annotated[str, typer.Option(help=f"One of {', '.join(GARMENTS)}.")]
Seed = Annotated[int, typer.Option(help="Draws whatever the other flags leave open.")]
Slip = Annotated[
    str, typer.Option(metavar="none|one|two", help="Corners to slip in the first two-handed lift.")
]
Drop = Annotated[
    str, typer.Option(metavar="none|one|two", help="Corners to drop early in the carry after it.")
]
Cut = Annotated[
    str, typer.Option(metavar="usual|unusual", help="Unusual: shape and cloth beyond training's.")
]
Size = Annotated[
    str | None, typer.Option(metavar="WxL", help="The flat outline in metres, such as 0.35x0.55.")
]
Rotate = Annotated[
    float | None, typer.Option(metavar="DEG", help="Turn from the category's usual pose.")
]
Start = Annotated[str, typer.Option(metavar="flat|wrinkled", help="How the cloth lies at first.")]
Physics = Annotated[str, typer.Option(metavar="xpbd|mujoco", help="The cloth engine.")]
Faults = Annotated[str, typer.Option(metavar="on|off", help="Natural grasp failures.")]
BadSpots = Annotated[
    str, typer.Option(metavar="on|off", help="Among those, hidden spots that always fail.")
]
Camera = Annotated[str, typer.Option(metavar="usual|moved", help="Where the camera stands.")]
MethodName = Annotated[str, typer.Option("--method", help=f"One of {', '.join(METHODS)}.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a setting of the method."),
]
Model = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A trained model, instead of the shipped one.")
]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="Processes; one per core.")]
Ray = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster instead.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def scene_from(
    garment: str = "towel",
    seed: int = 0,
    slip: str = "none",
    size: str | None = None,
    rotate: float | None = None,
    start: str = "flat",
    physics: str = "xpbd",
    faults: str = "on",
    drop: str = "none",
    cut: str = "usual",
    camera: str = "usual",
    bad_spots: str = "on",
) -> Scene:
    """The scene that the flags describe, or an error that names the bad flag."""
    from foldback_sim.categories import draw_garment

    sides = None if size is None else [side.strip() for side in re.split("[xX\u00d7]", size)]
    if sides is not None and len(sides) != 2:
        raise bad_input(f"--size {size!r} is not WxL in metres, such as 0.35x0.55")
    values = {"garment": garment, "seed": seed, "slip": slip, "size": sides, "rotate": rotate}
    values |= {"start": start, "physics": physics, "faults": faults, "drop": drop, "cut": cut}
    scene = Scene.parse(values | {"camera": camera, "bad_spots": bad_spots}, "bad flag")
    draw_garment(scene)
    return scene


def overrides_from(assignments: list[str] | None) -> dict[str, str]:
    """The names and values of `--set` flags."""
    for assignment in assignments or ():
        if "=" not in assignment:
            raise bad_input(f"--set {assignment!r} is not NAME=VALUE")
    return dict(assignment.split("=", 1) for assignment in assignments or ())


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
