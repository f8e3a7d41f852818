"""The flags that describe a simulated scene."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from foldback_sim.scene import Scene
from foldback_tools.commands.options import (
    Fit,
    Fold,
    Garment,
    Robot,
    Seed,
    fold_from,
    robot_from,
    sides_from,
)

Command = Callable[..., None]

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
Start = Annotated[
    str, typer.Option(metavar="flat|wrinkled|crumpled", help="How the cloth lies at first.")
]
Recognise = Annotated[
    str, typer.Option(metavar="on|off", help="On: the fold is not told the category.")
]
Physics = Annotated[str, typer.Option(metavar="xpbd|mujoco", help="The cloth engine.")]
Faults = Annotated[str, typer.Option(metavar="on|off", help="Natural grasp failures.")]
BadSpots = Annotated[
    str, typer.Option(metavar="on|off", help="Among those, hidden spots that always fail.")
]
Camera = Annotated[
    str, typer.Option(metavar="usual|moved|wide|overhead", help="Where the camera stands.")
]
Source = Annotated[
    str, typer.Option(metavar="topic|depth", help="Across ROS nodes: a cloud topic, or images.")
]
OutlineFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Simulate this outline, or those of a folder in turn."),
]
Bending = Annotated[float | None, typer.Option(metavar="M", help="The bending length in metres.")]
Friction = Annotated[float | None, typer.Option(metavar="MU", help="The friction on the table.")]
ArmMeshes = Annotated[
    str, typer.Option(metavar="URDF", help="Draw the arms from this file. The fold is not told.")
]
Depth = Annotated[
    str | None,
    typer.Option(metavar="sharp|blended|patchy", help="The depth's faults. The seed draws them."),
]
Photos = Annotated[
    str, typer.Option(metavar="DIR", help="Table and print from NAME.jpg and NAME.mask.png.")
]
Clutter = Annotated[int, typer.Option(metavar="N", help="Other things that lie on the table.")]
Visitor = Annotated[
    str, typer.Option(metavar="none|before|during|after", help="When a person's arm reaches in.")
]


def scene_from(
    garment: Garment = "towel",
    seed: Seed = 0,
    slip: Slip = "none",
    size: Size = None,
    rotate: Rotate = None,
    start: Start = "flat",
    physics: Physics = "xpbd",
    faults: Faults = "on",
    drop: Drop = "none",
    cut: Cut = "usual",
    camera: Camera = "wide",
    bad_spots: BadSpots = "on",
    outline: OutlineFile = None,
    bending: Bending = None,
    friction: Friction = None,
    source: Source = "topic",
    robot: Robot = "baxter",
    recognise: Recognise = "off",
    arm_meshes: ArmMeshes = "",
    depth: Depth = None,
    photos: Photos = "",
    clutter: Clutter = 0,
    visitor: Visitor = "none",
    fold: Fold = "",
    fit: Fit = None,
) -> Scene:
    """The scene that the flags describe, or an error that names the bad flag."""
    from foldback_core.formats.cell_file import cell_of_robot
    from foldback_garments.folds.asking import strategies_for
    from foldback_sim.cell.categories import draw_garment
    from foldback_sim.cell.scenery.room import Room

    sides = sides_from("--size", size)
    values = {"garment": garment, "seed": seed, "slip": slip, "size": sides, "rotate": rotate}
    values |= {"start": start, "physics": physics, "faults": faults, "drop": drop, "cut": cut}
    values |= {"outline": outline or "", "bending": bending, "friction": friction}
    values |= {"robot": robot_from(robot), "recognise": recognise}
    values |= {"camera": camera, "bad_spots": bad_spots, "source": source}
    values |= {"arm_meshes": arm_meshes, "depth": depth, "photos": photos}
    values |= {"clutter": clutter, "visitor": visitor, **fold_from(fold, fit).model_dump()}
    scene = Scene.parse(values, "bad flag")
    strategies_for(draw_garment(scene.garments()[0]).shape, scene)
    Room.drawn(scene, cell_of_robot(scene.robot).model)
    return scene


def with_scene(**defaults: Any) -> Callable[[Command], Command]:
    """Give a command the flags of `scene_from`, in place of its parameter `scene`."""
    flags = {
        name: flag.replace(default=defaults.get(name, flag.default))
        for name, flag in inspect.signature(scene_from).parameters.items()
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            command(scene_from(**{name: given.pop(name) for name in flags}), **given)

        _scene, *own = inspect.signature(command).parameters.values()
        shown = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *flags.values())]
        run.__dict__["__signature__"] = inspect.Signature(shown)
        return run

    return decorate
