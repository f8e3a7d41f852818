"""Finding and reading the meshes that a URDF names."""

import os
from pathlib import Path

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.formats.files import check_size
from foldback_core.robot.shapes import Shape
from foldback_core.types import Array

MAX_MESH_BYTES = 32 * 1024**2
_LARGEST = 1.5
"""No part of an arm is wider, m."""
_SMALLEST = 0.001
"""Nor is any mesh narrower, m."""


def _candidates(name: str, urdf: Path) -> list[Path]:
    """A package is looked for around the URDF, and then where ROS installs packages."""
    if not name.startswith("package://"):
        return [urdf.parent / name.removeprefix("file://")]
    package, _, inside = name.removeprefix("package://").partition("/")
    around = urdf.absolute().parents
    installed = [Path(p, "share") for p in os.getenv("AMENT_PREFIX_PATH", "").split(":") if p]
    sources = [Path(p) for p in os.getenv("ROS_PACKAGE_PATH", "").split(":") if p]
    named = [folder / package / inside for folder in (*around, *installed, *sources)]
    return [*named, *(folder / inside for folder in around[:2])]


def find_mesh(name: str, urdf: Path) -> Path | None:
    return next(filter(os.path.isfile, _candidates(name, urdf)), None)


def read_mesh(path: Path, scale: Array) -> Shape:
    """An STL, COLLADA, OBJ, PLY or glTF file, times a (3,) scale that must bring it to metres."""
    import trimesh  # It is slow to import, and the shipped robots have no meshes.

    check_size(path, MAX_MESH_BYTES, "mesh")
    try:
        scene = trimesh.load_scene(path, skip_materials=True)
        mesh = (scene.convert_units("meters") if scene.units else scene).to_mesh()
        vertices, faces = np.array(mesh.vertices) * scale, np.array(mesh.faces)
    except Exception as error:  # Each format's reader raises its own kinds.
        raise bad_input(f"the mesh {path} cannot be read ({error})") from None
    if len(faces) == 0:
        raise bad_input(f"the mesh {path} has no triangles")
    if not _SMALLEST < (size := np.ptp(vertices, axis=0).max()) < _LARGEST:
        raise bad_input(
            f"the mesh {path} is {size:.3g} m across; give it the scale that brings it to metres"
        )
    attributes = {"filename": f"file://{path.absolute()}", "scale": scale}
    return Shape(vertices, faces, geometry=("mesh", attributes))
