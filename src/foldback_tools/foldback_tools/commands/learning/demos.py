"""`foldback demos`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_core.settings import IngestSettings
from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.commands.scene_options import with_scene

_CLOSE_UP = 112


@with_scene(seed=1_000_000)
def demos(
    scene: Scene,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The data set; resumed if it exists.")],
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="Episodes.")] = 400,
    images: Annotated[
        bool, typer.Option("--images", help="Keep a close-up of each view, which SKIL needs.")
    ] = False,
    video: Annotated[
        bool,
        typer.Option(help="Keep an image of each step, for a LeRobot export. Sketches have none."),
    ] = True,
    varied: Annotated[
        bool, typer.Option("--varied", help="Sometimes pick beside the best place, as retries do.")
    ] = False,
    sketched: Annotated[
        bool,
        typer.Option("--sketched", help="Varied, and by geometry with no physics: far quicker."),
    ] = False,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.AsJson = False,
) -> None:
    """Make simulated demonstrations. Only neat ones are kept, so no faults or slips apply.

    `demonstrator_neat` is the share that was kept. The others are counted under `dropped`, and
    replaced by other scenes.
    """

    from foldback_tools.data.demonstrations import DemonstrationKind, make_demonstrations

    faultless = scene.model_copy(update={"faults": False, "slip": "none", "drop": "none"})
    ingest = IngestSettings(close_up=_CLOSE_UP if images else 0)
    manner: DemonstrationKind = "sketched" if sketched else "varied" if varied else "best"
    options.emit(
        make_demonstrations(faultless, count, out, workers, ray, ingest, manner, video), as_json
    )
