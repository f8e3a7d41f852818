"""Where each garment of a simulated pile has ended, and whether it is neat."""

from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_sim.cell.world import World
from foldback_sim.physics.piles.pile import Pile
from foldback_sim.scoring.neat import judge_neatness

_RADII = {"stack": 0.12, "rejects": 0.35, "pile": 0.40}
"""A garment whose middle is this near a place lies there, m."""
_SETTLE_SECONDS = 3.0


def _place(world: World, vertices: Array) -> str:
    places = {name: getattr(world.cell.laundry, name) for name in _RADII}
    middle = vertices[:, :2].mean(axis=0)
    gaps = {name: np.linalg.norm(middle - place) for name, place in places.items() if place}
    return min(
        (name for name in gaps if gaps[name] < _RADII[name]), key=gaps.__getitem__, default="table"
    )


def _garment(world: World, pile: Pile, index: int) -> dict[str, Any]:
    """One on the stack is measured as it would lie if it were slid off onto the table."""
    garment, vertices = world.garments[index], pile.vertices[pile.vertices_of[index]]
    place = _place(world, vertices)
    found = judge_neatness(
        garment, pile.slid_off(index) if place == "stack" else vertices, world.scene
    )
    held = (
        grasp.time for grasp in world.grasps.log if index in grasp.garments and not grasp.failure
    )
    return {
        "category": garment.shape.category,
        "place": place,
        "neat": found.neat,
        "fold_error": found.fold_error,
        "protrusion": found.protrusion,
        "height": found.height,
        "last_held": max(held, default=None),
    }


def score_laundry(world: World) -> dict[str, Any]:
    """Let the cloth settle, and judge it. `results` has the garments from the pile's top down."""
    if not isinstance(pile := world.cloth, Pile):
        raise bad_input("the simulator's scene has no pile")
    seconds, contacts = world.time, world.contacts.count
    if not pile.at_rest:
        world.advance(_SETTLE_SECONDS)
    results = [_garment(world, pile, index) for index in reversed(range(len(world.garments)))]
    stacked = [each["neat"] for each in results if each["place"] == "stack"]
    return {
        "count": len(results),
        "stacked_neat": sum(stacked),
        "stacked_untidy": len(stacked) - sum(stacked),
        "seconds": seconds,
        "contacts": contacts,
        "results": results,
    }
