"""The noise-free, unvaried demonstration that the paper's metrics compare a fold with.

It starts from where the garment last lay flat, if that was flattened or dragged by over 6 cm, and
follows the strategy that the fold was most like. A shape that is too narrow to pinch has none.
References are cached under `~/.cache/foldback`, which is safe to delete.
"""

import hashlib
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from foldback_core.extras import require
from foldback_core.formats.files import write_atomically
from foldback_core.types import Array
from foldback_garments import folds, routes
from foldback_garments.routes.moves import Route
from foldback_sim import physics, teaching
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.engine import Engine
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_sim.teaching.fingertips import AT_HOME, perform


def demonstrate(garment: Garment, route: Route, engine: Engine | None = None) -> Array:
    """(stages, V, 3) the cloth after each stage, folded by perfect fingertips with no arms."""
    cloth = Cloth(garment, engine)
    return np.stack([*perform(cloth, Demonstrator(garment, cloth, route, None).stages(AT_HOME))])


@cache
def _code_digest() -> bytes:
    folders = (Path(package.__path__[0]) for package in (physics, teaching, folds, routes))
    files = sorted(path for folder in folders for path in folder.glob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


def _cache_file(garment: Garment, route: Route) -> Path:
    """Named by all that the result depends on, the code included."""
    digest = hashlib.sha256(_code_digest() + route.strategy.name.encode())
    if garment.physics == "mujoco":
        digest.update(require("mujoco", "mujoco").__version__.encode())
    values = [garment.outline, garment.landmarks, garment.centre, garment.yaw, garment.material]
    values.append(garment.mesh[0])
    if garment.wrinkle:
        values += astuple(garment.wrinkle)
    for value in values:
        digest.update(np.asarray(value, float).tobytes())
    return platformdirs.user_cache_path("foldback") / "references" / digest.hexdigest()


def reference(garment: Garment, route: Route) -> Array:
    """(stages, V, 3) the cloth after each stage of the unvaried demonstration. Cached on disk."""
    path = _cache_file(garment, route)
    if not path.exists():
        write_atomically(path, safetensors.numpy.save({"stages": demonstrate(garment, route)}))
    return safetensors.numpy.load_file(path)["stages"]
