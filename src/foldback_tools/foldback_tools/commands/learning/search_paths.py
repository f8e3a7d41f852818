"""`foldback search-paths`."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited, write_atomically
from foldback_core.setting_errors import explain
from foldback_tools.commands import options
from foldback_tools.trials.workers import run_all, use_one_thread

_MOST_BYTES = 100_000


def search_paths(
    kinds: Annotated[list[str], typer.Argument(help="Kinds of stage, such as first-half.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The shapes; searched on if it exists.")
    ],
    generations: Annotated[int, typer.Option(min=1, max=10_000, help="Of ten shapes each.")] = 12,
    garments: Annotated[int, typer.Option(min=1, max=10_000, help="In each generation.")] = 4,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="The first garment's.")] = 510_000,
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Search the demonstrator's paths in simulation, for the neatest folds.

    Keys: `shapes`.

    The search is CMA-ES. To use its result, copy that over
    `foldback_garments/routes/path_shapes.json`.
    """
    use_one_thread()
    from foldback_garments.routes.paths import SHAPES_FORMAT, searched_shapes
    from foldback_sim.teaching.search import search_shape

    shapes: dict[Any, Any] = dict(searched_shapes())
    if unknown := [kind for kind in kinds if kind not in shapes]:
        raise bad_input(f"unknown kind of stage {unknown[0]!r}; choose from {', '.join(shapes)}")
    if out.exists():
        try:
            shapes |= SHAPES_FORMAT.validate_json(read_limited(out, _MOST_BYTES, "shapes file"))
        except ValidationError as error:
            raise bad_input(f"{out} holds no path shapes: {explain(error)}") from None
    costs: dict[str, list[float]] = {kind: [] for kind in kinds}
    run = partial(run_all, workers=workers)
    for kind in filter(costs.__contains__, list(shapes)):
        for shape, cost in islice(
            search_shape(kind, dict(shapes), garments, seed, run), generations
        ):
            shapes[kind] = shape
            costs[kind].append(round(cost, 3))
            write_atomically(out, SHAPES_FORMAT.dump_json(shapes, indent=2) + b"\n")
            typer.echo(f"{kind}: generation {len(costs[kind])} cost {cost:.3f}", err=True)
    options.emit({"shapes": str(out), **costs}, as_json)
