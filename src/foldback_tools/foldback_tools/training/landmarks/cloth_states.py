"""The ways that a simulated garment comes to lie, and the true state of each."""

from collections.abc import Iterator

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array
from foldback_garments.recognition.network import State
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.crumpling import MOST_COVER, move_fingertip
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_sim.teaching.fingertips import AT_HOME, perform

_FLAT_WITHIN = 0.015
_FOLDED_BEYOND = 0.04
"""How far the farthest vertex is from its flat place, in metres. Between them there is no label."""
_TOSSES = 3
_TOSS_HEIGHT = (0.06, 0.25)
_TOSS_REACH = (0.3, 1.2)
"""As a share of the way from the edge to the garment's middle."""
_TOSS_SPREAD = 0.05
_TOSS_SPEED = 0.6
_RELEASE_HEIGHT = 0.02
_CLOSING_AXIS = np.array([0.0, 1.0, 0.0])


def true_state(garment: Garment, cloth: Cloth, in_stages: bool) -> State | None:
    """None if it is neither plainly flat nor plainly not. Folding `in_stages` makes no heap."""
    places = cloth.vertices[:, :2]
    farthest = np.linalg.norm(places - garment.laid(places).on_table(cloth.flat), axis=1).max()
    if farthest < _FOLDED_BEYOND:
        return "flat" if farthest < _FLAT_WITHIN else None
    return "folded" if in_stages or cloth.cover > MOST_COVER else "crumpled"


def folding(garment: Garment, cloth: Cloth) -> Iterator[Array]:
    """The vertices after each stage of the demonstrator's fold."""
    return perform(cloth, Demonstrator(garment, cloth, choose_route(garment), None).stages(AT_HOME))


def tossing(garment: Garment, cloth: Cloth, rng: np.random.Generator) -> Iterator[Array]:
    """The vertices after each of a few parts is thrown inward, as flattening leaves them."""
    for held in rng.choice(garment.landmark_vertices, _TOSSES, replace=False):
        tip = cloth.vertices[held].copy()
        way = (cloth.vertices.mean(axis=0) - tip)[:2] * rng.uniform(*_TOSS_REACH)
        way += rng.normal(0, _TOSS_SPREAD, 2)
        top = tip + np.append(way / 2, rng.uniform(*_TOSS_HEIGHT))
        low = np.array([*(tip[:2] + way), TABLE_Z + _RELEASE_HEIGHT])
        cloth.pinch(0, tip, _CLOSING_AXIS)
        move_fingertip(cloth, tip, top, _TOSS_SPEED)
        move_fingertip(cloth, top, low, _TOSS_SPEED)
        cloth.release(0)
        cloth.settle(np.stack([low, low]))
        yield cloth.vertices.copy()
