"""A picture of a fold's stages from above, as the robot would see them: it stands below."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foldback_core.formats.files import write_atomically
from foldback_core.formats.fold_log_records import COLORS
from foldback_core.types import ARM_NAMES, Array
from foldback_garments.routes.goals import Laid, on_table
from foldback_garments.routes.moves import Move, Route

_PANEL_INCHES = 2.8
_MARGIN = 0.04  # of a panel


def _upright(garment: Laid, flat: Array) -> Array:
    return on_table(garment, flat)[..., ::-1] * (-1, 1)


def _draw_layers(axes: Axes, garment: Laid, layers: Sequence[shapely.Geometry]) -> None:
    for part in shapely.get_parts(list(layers)):
        edge = _upright(garment, shapely.get_coordinates(part))
        axes.fill(
            *edge.T, facecolor=COLORS["garment"], edgecolor="black", alpha=0.45, linewidth=0.6
        )


def _draw_move(axes: Axes, garment: Laid, move: Move) -> None:
    for crease in move.goal.stage.creases:
        across = shapely.LineString(
            [crease.point - 2 * crease.along, crease.point + 2 * crease.along]
        )
        line = shapely.get_coordinates(across & move.goal.shape.convex_hull)
        axes.plot(*_upright(garment, line).T, "--", color=COLORS["failed"])
    for arm, pick in move.picks().items():
        start, end = map(tuple, _upright(garment, np.array([pick, move.apply(pick)])))
        axes.annotate(ARM_NAMES[arm][0].upper(), end, start, arrowprops={"arrowstyle": "->"})


def write_recipe_picture(garment: Laid, route: Route, path: Path) -> None:
    count = len(route.moves) + 1
    figure = Figure(figsize=(_PANEL_INCHES * count, _PANEL_INCHES), layout="constrained")
    *stages, last = panels = figure.subplots(1, count, sharex=True, sharey=True)
    for number, (axes, move) in enumerate(zip(stages, route.moves, strict=True), 1):
        _draw_layers(axes, garment, move.goal.layers)
        _draw_move(axes, garment, move)
        axes.set_title(f"Stage {number}" + ", a drag" * (move.kind == "drag"))
    _draw_layers(last, garment, route.moves[-1].goal.after)
    last.set_title("Folded: {:.2f} by {:.2f} m".format(*route.strategy.size))
    for axes in panels:
        axes.margins(_MARGIN)
        axes.set_aspect("equal")
        axes.set_axis_off()
    figure.savefig(picture := io.BytesIO(), format="png", dpi=90)
    write_atomically(path, picture.getvalue())
