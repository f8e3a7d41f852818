"""`foldback cloud`: what ingest makes of a file."""

from foldback_tools.commands.cloud_input import CellFile, CloudFile, Frame, observe_file
from foldback_tools.commands.options import AsJson, emit

_TABLE_CENTRE = (0.7, 0.0)


def cloud(
    file: CloudFile, frame: Frame = "base", cell: CellFile = None, as_json: AsJson = False
) -> None:
    """Find the table and the garment in a PCD or PLY file."""
    from foldback_camera.table import tilt_degrees
    from foldback_core.settings import IngestSettings

    _, seen = observe_file(file, frame, cell, IngestSettings())
    garment = seen.garment_points.astype(float)
    result = {
        "points": len(seen.points),
        "cropped_points": len(seen.dense),
        "table_z": round(seen.table_height(*_TABLE_CENTRE), 4),
        "table_tilt_degrees": round(tilt_degrees(seen.table), 2),
        "garment_points": len(garment),
        "garment_centroid": garment.mean(axis=0).round(4).tolist() if len(garment) else None,
    }
    emit(result, as_json)
