"""The moves by which hands could make one stage, the best first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import shapely

from foldback_core.types import ARMS, LEFT
from foldback_garments.folds.creases import Crease
from foldback_garments.routes.goals import Laid, StageGoal, on_table
from foldback_garments.routes.grips import Grip, corner_grips, grip_near, inner_ring, middle_grip
from foldback_garments.routes.moves import Move
from foldback_garments.routes.paths import PathShape

_TWO_HANDS = 0.105  # m; corners that are nearer to each other are taken by one hand, between them
_REACH_SLIDES = sorted(product((0.0, 0.025, 0.05, 0.075), repeat=2), key=sum)[:10]
"""Of the grip that is nearer the robot, and of the farther one, m. An arm cannot cross close to
the torso, nor far from it, and a pick beside the corner harms less than a drag."""
_TOWARD_NECK = 0.055  # m; held at the shoulders' corners, a neck tucks under
_FLARED_ANGLE = 1.05  # rad; at a smaller corner angle, both hands would take a flared hem
_LEAST_HANGING = 0.03  # m; a sleeve that hangs farther down beside the body takes two hands
_HANGS_BEYOND = 0.4  # the slope from which a sleeve counts as hanging
_UP_THE_SLEEVE = 0.4  # of its hanging length: how far above the cuff one hand holds a sleeve
_FURTHER = 0.15  # of its hanging length: one hand must go further, or leave the shoulder behind
_MOST_FURTHER = 0.02  # m
_CUFF_SHARES = (0.1, 0.3)  # of the hanging length: where the lower of two hands may hold it
_ELBOW_SHARES = (0.9, 1.2, 0.5)  # likewise the upper, beyond `_ELBOW`
_ELBOW = 0.125  # m


def moves_for(garment: Laid, goal: StageGoal, shape: PathShape) -> Iterator[Move]:
    rings = [inner_ring(core, shape.inset) for core in goal.cores]
    if any(ring.is_empty for ring in rings):
        return
    if goal.kind == "drag":
        yield from shared_out(garment, goal, corner_grips(rings[0], goal.flaps[0], np.pi / 4))
    elif goal.stage.sleeves:
        yield from _sleeve_moves(garment, goal, rings, shape.corner_angle)
    elif len(rings) == 1 and _are_apart(corners := _corners(garment, goal, rings[0], shape)):
        near, far = sorted(corners, key=lambda grip: on_table(garment, grip.point())[0])
        for first, second in _REACH_SLIDES:
            yield from shared_out(garment, goal, (near.slid(first), far.slid(second)))
    else:
        pairs = zip(rings, goal.flaps, strict=True)
        yield from shared_out(garment, goal, [middle_grip(*p, shape.corner_angle) for p in pairs])


def shared_out(garment: Laid, goal: StageGoal, grips: Sequence[Grip]) -> list[Move]:
    """Each way of giving the grips to the arms, the least crossed first."""
    moves = [
        Move(
            goal.kind,
            goal,
            dict(zip(arms, grips, strict=True)),
            dict(zip(arms, goal.stage.creases * 2, strict=False)),
        )
        for arms in permutations(ARMS, len(grips))
    ]

    def crossing(move: Move) -> float:
        places = {arm: on_table(garment, grip.point()) for arm, grip in move.grips.items()}
        return sum(y * (-1 if arm == LEFT else 1) for arm, (_, y) in places.items())

    return sorted(moves, key=crossing)


def _are_apart(grips: Sequence[Grip]) -> bool:
    return bool(np.linalg.norm(grips[0].point() - grips[1].point()) > _TWO_HANDS)


def _side_of(crease: Crease) -> str:
    return "right" if crease.outward[0] > 0 else "left"


def _corners(
    garment: Laid, goal: StageGoal, ring: shapely.LinearRing, shape: PathShape
) -> Sequence[Grip]:
    (crease,), family, marks = goal.flaps, garment.shape.family, garment.shape.landmarks
    (x, y), flat = crease.outward, goal.flap_layers == 1
    if family == "pants" and len(goal.layers) == 1 and abs(x) > abs(y):
        # The waist and the cuff. A flared leg's cuff would be the farthest out at any angle.
        ends = [
            marks[f"{end}_{_side_of(crease)}"] + goal.dragged for end in ("waist", "cuff_outer")
        ]
        if crease.beyond(np.array(ends)).min() > 2 * shape.inset:
            ends.sort(key=lambda end: end @ crease.along)
            first, second = (ring.project(shapely.Point(end)) for end in ends)
            return Grip(ring, first, 1), Grip(ring, second, -1)
    flared = family == "other" and flat and abs(x) > abs(y)
    corners = corner_grips(ring, crease, _FLARED_ANGLE if flared else shape.corner_angle)
    if family == "top" and flat and y > abs(x):
        return [grip.slid(_TOWARD_NECK) for grip in corners]
    return corners


def _sleeve_moves(
    garment: Laid, goal: StageGoal, rings: list[shapely.LinearRing], angle: float
) -> Iterator[Move]:
    """Held by its cuff alone, a sleeve that hangs beside the body swings in unturned.

    A second hand takes its upper arm. Where that cannot be, the one hand holds it higher.
    """
    marks = garment.shape.landmarks
    sides = [_side_of(crease) for crease in goal.flaps]
    spans = {s: marks[f"cuff_high_{s}"] - marks[f"armpit_{s}"] for s in ("left", "right")}
    hanging = {s: max(-up - _HANGS_BEYOND * abs(out), 0) for s, (out, up) in spans.items()}
    both, cuffs = sum(hanging.values()) / 2, {}
    for side, ring in zip(sides, rings, strict=True):
        high, low = marks[f"cuff_high_{side}"], marks[f"cuff_low_{side}"]
        along_the_cuff = high + angle / (np.pi / 2) * (low - high) + goal.dragged
        cuffs[side] = grip_near(ring, along_the_cuff, 1 if side == "right" else -1)
    if len(sides) == 1 and both > _LEAST_HANGING:
        cuff, length = cuffs[sides[0]], hanging[sides[0]]
        for lower, upper in product(_CUFF_SHARES, _ELBOW_SHARES):
            pair = cuff.slid(lower * length), cuff.slid(_ELBOW + upper * length)
            yield from shared_out(garment, goal, pair)
    grips = [cuff.slid(_UP_THE_SLEEVE * hanging[side]) for side, cuff in cuffs.items()]
    further = min(_FURTHER * both, _MOST_FURTHER)
    yield from (replace(move, further=further) for move in shared_out(garment, goal, grips))
