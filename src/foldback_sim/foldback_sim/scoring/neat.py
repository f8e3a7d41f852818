"""Whether a simulated garment lies neatly folded."""

import io
from pathlib import Path

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.formats.files import write_atomically
from foldback_core.settings import FoldChoice
from foldback_core.types import Array
from foldback_garments.folds.asking import counting, strategies_for
from foldback_garments.folds.neatness import MOST_FOLD_ERROR, Neatness, fold_error, neatness
from foldback_garments.routes.router import AS_USUAL
from foldback_sim.cell.garment import Garment

CLOTH_FILE = "cloth.npz"


def judge_neatness(garment: Garment, vertices: Array, asked: FoldChoice = AS_USUAL) -> Neatness:
    """By a strategy of that fold which the cloth passes, or else by the one that it fits best."""
    flat, material, family = garment.mesh[0], garment.material, garment.shape.family
    strategies = strategies_for(garment.shape, asked)
    errors = {each: fold_error(vertices[:, :2], each.fold(flat)) for each in strategies}
    ranked = sorted(errors, key=errors.__getitem__)
    results: list[Neatness] = []
    for strategy in counting(ranked, family, asked):
        if results and errors[strategy] > MOST_FOLD_ERROR:
            break
        final = vertices - (0, 0, TABLE_Z)
        results.append(
            neatness(strategy, garment.mesh, final, material.thickness, material.bending_length)
        )
        if results[-1].neat:
            return results[-1]
    return results[0]


def write_cloth(garment: Garment, vertices: Array, asked: FoldChoice, folder: Path) -> None:
    """The mesh, and its final and ideal vertices, from which the measures can be worked out."""
    (flat, triangles), ideal = garment.mesh, judge_neatness(garment, vertices, asked).ideal
    np.savez(file := io.BytesIO(), flat=flat, triangles=triangles, final=vertices, ideal=ideal)
    write_atomically(folder / CLOTH_FILE, file.getvalue())
