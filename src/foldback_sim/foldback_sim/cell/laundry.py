"""The places for laundry in the simulated cell, and the pile that lies at one of them."""

from collections.abc import Sequence

import numpy as np

from foldback_core.cell import Cell, Laundry
from foldback_core.settings import Box
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.piles.pile import Pile
from foldback_sim.scene import Scene

PLACES = Laundry(pile=(0.36, -0.95), stack=(0.45, 0.70), rejects=(0.85, -0.86))
_WORKSPACE_Y = (-1.30, 1.00)  # m, which takes in those places
_WORKSPACE_NEAREST = 0.12  # m
_SCATTER = 0.04  # m, the standard deviation of where each garment lands


def with_places(cell: Cell) -> Cell:
    """With the usual places and a workspace wide enough for them, unless it has its own."""
    if cell.laundry != Laundry():
        return cell
    box = cell.limits.workspace
    low, high = (
        (_WORKSPACE_NEAREST, _WORKSPACE_Y[0], box.low[2]),
        (box.high[0], _WORKSPACE_Y[1], box.high[2]),
    )
    limits = cell.limits.model_copy(update={"workspace": Box(low=low, high=high)})
    return cell.model_copy(update={"laundry": PLACES, "limits": limits})


def tipped_out(garments: Sequence[Garment], cell: Cell, scene: Scene) -> Pile:
    """Dropped one on another at the cell's place for a pile."""
    pile, place = Pile(garments), np.array(cell.laundry.pile or PLACES.pile)
    pile.tip_out(place + scene.random("scatter").normal(0, _SCATTER, (len(garments), 2)))
    return pile
