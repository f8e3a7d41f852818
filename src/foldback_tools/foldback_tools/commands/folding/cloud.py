"""`foldback cloud`: what ingest and recognition make of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Observation
from foldback_tools.commands.cloud_input import CellFile, CloudFile, Frame, observe_file
from foldback_tools.commands.options import AsJson, emit

if TYPE_CHECKING:
    from foldback_garments.recognition import Recognition

_TABLE_CENTRE = (0.7, 0.0)


def cloud(
    file: CloudFile,
    frame: Frame = "base",
    cell: CellFile = None,
    as_json: AsJson = False,
    garment: Annotated[
        str | None, typer.Option(help="The garment's category, if it is not to be recognised.")
    ] = None,
    save_outline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the flat garment's outline file.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PICTURE", help="Draw the frame, and what each part was taken for."),
    ] = None,
) -> None:
    """Find the table and the garment in a PCD or PLY file, and recognise the garment.

    Keys: `points` and `cropped_points` count the sampled cloud and the workspace. `table_z` is the
    table's height under (0.7, 0), beside `table_tilt_degrees`. `garment_points` and
    `garment_centroid` are of the sampled cloud. `pieces` counts separate pieces of cloth,
    `obstacle_points` the points of other things, and `no_depth_area` the square metres that give no
    depth and may hide the garment.

    `category`, `state`, `fit` and `landmarks` are null with no garment. `state` is flat, folded or
    crumpled. `fit` is the belief, from 0 to 1, that the shape is of that category's family. An
    outline is saved only if the garment is flat, fits its family, and has table in view all around
    it. The arms are taken to be at home.
    """
    from foldback_camera.table import tilt_degrees
    from foldback_core.settings import IngestSettings

    labelled, seen = observe_file(file, frame, cell, IngestSettings())
    found = _recognised(seen, None if garment == "auto" else garment)
    if out:
        from foldback_tools.commands.folding.cloud_picture import write_picture

        write_picture(out, labelled, found.landmarks if found else {})
    if save_outline:
        _save(save_outline, seen, found)
    points = seen.garment_points.astype(float)
    result = {
        "points": len(seen.points),
        "cropped_points": len(seen.dense),
        "table_z": round(seen.table_height(*_TABLE_CENTRE), 4),
        "table_tilt_degrees": round(tilt_degrees(seen.table), 2),
        "garment_points": len(points),
        "garment_centroid": points.mean(axis=0).round(4).tolist() if len(points) else None,
        "pieces": int(labelled.pieces.max()),
        "obstacle_points": len(seen.obstacles),
        "no_depth_area": round(len(seen.no_depth) * labelled.view.grid.pitch**2, 3),
    }
    emit(result | _keys(found, as_json), as_json)


def _recognised(seen: Observation, category: str | None) -> "Recognition | None":
    from foldback_garments.recognition import recognise

    try:
        return recognise(seen, category)
    except FoldBackError as error:
        if error.code != ErrorCode.NO_GARMENT:
            raise
        return None


def _save(path: Path, seen: Observation, found: "Recognition | None") -> None:
    from foldback_garments.outline_file import write_outline
    from foldback_garments.recognition.visibility import unseen_edge

    seen.require_clear_garment()
    if found is None:
        raise FoldBackError(ErrorCode.NO_GARMENT, "no outline was saved: no garment is in view")
    if (place := unseen_edge(seen, found.on_table(found.outline.points))) is not None:
        raise FoldBackError(
            ErrorCode.VIEW_BLOCKED,
            f"no outline was saved: the garment's edge is hidden or out of view near "
            f"({place[0]:.2f}, {place[1]:.2f}); lay it where the table shows all around it",
        )
    if cause := found.doubt():
        raise FoldBackError(ErrorCode.UNFAMILIAR_GARMENT, f"no outline was saved: {cause}")
    write_outline(path, found.outline)


def _keys(found: "Recognition | None", as_json: bool) -> dict[str, Any]:
    if found is None:
        return dict.fromkeys(("category", "state", "fit", "landmarks"))
    places = {name: place.round(4).tolist() for name, place in found.landmarks.items()}
    rows = [{name: place} for name, place in places.items()]
    return {
        "category": found.category,
        "state": found.state,
        "fit": round(found.fit, 3),
        "landmarks": places if as_json else rows,
    }
