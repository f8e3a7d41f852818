"""Lifting a finished fold by one side, and laying it on the stack.

It hangs from the open side that runs across its last crease. Both hands hold every layer there, and
the sleeves hang from their own creases. From the closed side, they would fall out.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_policy.preparation.grips import inside
from foldback_policy.preparation.motions import HANDS_APART, LIFT, LOW, PRESS, Carry, at_height

_INSET = 0.045  # m from the side to the picks; less misses layers, and more tucks the edge under
_OVERHANG = 0.2  # of the side, beyond each hand
_LEAST_SPAN = 0.105  # m between the hands; from one hand, even a small fold droops and rolls up
_RISING = np.radians([45, 65, 90])  # of the fold from the table, as it is lifted
_BACK = 0.6  # of the way over the tail that the hands go as they lift; the rest keeps it taut
_CLEARANCE = 0.06  # m between the hanging fold and the stack
_DRAG = 0.02  # m that it slides as it lands; a slack fold rolls back over its held edge
_LEVEL = 0.02  # m at the end of the way, in which the hands hardly descend
_OVER = 0.025  # m over the stack, where that part begins
_SHORTFALLS = (0.0, 0.03, 0.06)  # m from the stack's middle, toward the far arm
_TURN_STEPS = 4
_ACROSS = 0.5  # the greatest cosine between two creases that run across each other


def _sides(shape: shapely.Polygon, creases: Array) -> list[tuple[Array, Array, float]]:
    """Each one's (2, 2) corners, outward direction and depth, in the order in which to try them.

    The second is opposite the last crease. From that crease itself, sleeves would fall out.
    """
    box = shapely.orient_polygons(shape.oriented_envelope)
    corners = shapely.get_coordinates(box)[:-1]
    sides = []
    for index in range(4):
        first, second, third = np.roll(corners, -index, axis=0)[:3]
        depth = float(np.linalg.norm(third - second))
        sides.append((np.array([first, second]), (second - third) / depth, depth))
    flaps = creases[:, 1]
    last = flaps[-1:].sum(axis=0)
    across = flaps[abs(flaps @ last) < _ACROSS][-1:].sum(axis=0)
    return sorted(sides, key=lambda side: side[1] @ (last + 2 * across))


def _lay(picks: Array, outward: Array, hang: float, to: Array, way: Array, height: float) -> Array:
    """The waypoints. `to` is where the hands end, and `way` how they go as the fold comes down."""

    def rising(angle: float) -> Array:
        back = _BACK * hang * (1 - np.cos(angle))
        return at_height(picks - back * outward, max(hang * np.sin(angle), LIFT))

    lift = [at_height(picks, PRESS), *map(rising, [np.arcsin(min(LIFT / hang, 1)), *_RISING])]
    hands, start = picks - picks.mean(axis=0), lift[-1][:, :2].mean(axis=0)
    turn = np.angle((way @ [1, 1j]) / (outward @ [1, 1j]))
    turn = (turn + np.pi / 2) % np.pi - np.pi / 2  # Against `outward`, it lands upside down.
    tail, aloft = to - (hang + _DRAG) * way, hang + _CLEARANCE
    shares = np.linspace(0, 1, _TURN_STEPS + 1)
    swing = [at_height(turned(hands, share * turn) + start, height + aloft) for share in shares]
    descent = (tail, aloft), (tail, hang), (to - _LEVEL * way, _OVER), (to, LOW)
    down = [at_height(turned(hands, turn) + place, height + up) for place, up in descent]
    return np.array([*lift, *swing, *down])


def stackings(
    shape: shapely.Polygon, creases: Array, place: Array, height: float
) -> Iterator[Carry]:
    """Onto a stack of this height. The hands come down side by side, along x."""
    toward_the_middle = np.array([0, -np.sign(place[1])])
    for corners, outward, depth in _sides(shape, creases):
        width = float(np.linalg.norm(side := corners[1] - corners[0]))
        slide = min(_OVERHANG * width, (width - HANDS_APART) / 2) * np.outer((1, -1), side / width)
        picks, hang = inside(shape, corners + slide, _INSET), depth - _INSET
        if np.linalg.norm(picks[1] - picks[0]) < _LEAST_SPAN:
            picks = picks.mean(axis=0) + _LEAST_SPAN * np.outer((-0.5, 0.5), side / width)
        if hang < LIFT or not shapely.contains_xy(shape, *picks.T).all():
            continue
        upright = np.array([np.copysign(1, outward[0]), 0])
        for way, shortfall in product((upright, -upright), _SHORTFALLS):
            to = place + shortfall * toward_the_middle + (hang - depth / 2) * way
            path = _lay(picks, outward, hang, to, way, height)
            yield Carry(path, "laying the fold on the stack", "stack", reaches_across=True)
