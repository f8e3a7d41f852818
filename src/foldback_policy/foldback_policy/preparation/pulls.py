"""Low pulls by one hand, which take out what lifting leaves: a pleat, or a small flap."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.tracing import resampled
from foldback_policy.preparation.grips import INSET, Side, inside, sides_of
from foldback_policy.preparation.motions import LIFT, LOW, PRESS, Carry

ROLL_HEIGHT = 0.008
_PULLS, _PULL_HEIGHT = (0.3, 0.2, 0.12), 0.12
_ROLL_INSET, _PEEL_INSET, _PEEL_HEIGHT, _PEELS = 0.015, 0.03, 0.007, (0.26, 0.2, 0.13)
_LOWER, _MOST_LOWER = 0.0012, 0.003
_LONG_SIDE, _FINGER_MARGIN, _BETWEEN_LAYERS = 0.8, 0.0035, (0.005, 0.009)
_PLEAT_SHARES, _PLEAT_DEPTH, _PLEAT_HEIGHT = np.linspace(0.2, 0.8, 25), 0.04, 0.012
_RIM_PITCH, _RIM_BLUR = 0.01, 3.0


def pull(pick: Array, height: float, way: Array, rise: float, message: str) -> Carry:
    path = (0, height), (0.1, LIFT), (0.5, rise), (1, LOW)
    return Carry(np.array([[(*(pick + share * way), z)] for share, z in path]), message)


def _peel(crease: Array, outward: Array, height: float, length: float) -> Carry:
    peeling = pull(
        crease - _PEEL_INSET * outward, height, length * outward, LIFT, "peeling back a flap"
    )
    return replace(peeling, move="peel")


def outward_pulls(seen: Silhouette, picks: Array) -> Iterator[Carry]:
    middle = shapely.get_coordinates(seen.shape.centroid)[0]
    for pick in picks:
        outward = (pick - middle) / np.linalg.norm(pick - middle)
        for length in _PULLS:
            yield pull(pick, PRESS, length * outward, _PULL_HEIGHT, "pulling a corner outward")


def tautenings(seen: Silhouette, ends: Array) -> Iterator[Carry]:
    """A side that was laid slack between its `ends` has a pleat, which a pull takes out."""
    between = ends[0] + np.outer(_PLEAT_SHARES, ends[1] - ends[0])
    behind = seen.points[:, :2].mean(axis=0) - ends.mean(axis=0)
    between += _PLEAT_DEPTH * behind / np.linalg.norm(behind)
    bowed = not shapely.contains_xy(seen.shape, *between.T).all()
    if bowed or seen.heights.at(between).max() - np.median(seen.points[:, 2]) > _PLEAT_HEIGHT:
        for pick, other in (inside(seen.shape, ends, INSET)[::way] for way in (1, -1)):
            along = (pick - other) / (np.linalg.norm(pick - other) + 1e-9)
            for length in _PULLS[1:]:
                yield pull(pick, PRESS, length * along, LIFT / 2, "pulling a slack side taut")


def peels(seen: Silhouette) -> Iterator[Carry]:
    """The edge stands highest where it is the crease of a flap. Pinch above the layer beneath."""
    rim = resampled(seen.edge, int(seen.shape.length / _RIM_PITCH))
    rim = ndimage.gaussian_filter1d(rim, _RIM_BLUR, axis=0, mode="wrap")
    outward = turned(np.roll(rim, -1, 0) - np.roll(rim, 1, 0), np.pi / 2)
    outward *= (-1 if seen.shape.exterior.is_ccw else 1) / np.linalg.norm(outward, axis=1)[:, None]
    rolls = seen.heights.at(rim - _ROLL_INSET * outward)
    rolls = ndimage.gaussian_filter1d(rolls, _RIM_BLUR, mode="wrap")
    if rolls[at := rolls.argmax()] > ROLL_HEIGHT:
        yield _peel(rim[at], outward[at], _PEEL_HEIGHT, _PEELS[-1])


def openings(seen: Silhouette, misses: int) -> Iterator[Carry]:
    """Of cloth that is folded exactly in half. Its crease is the highest of its long sides.

    The fingers close between the layers, and lower for each time that they have missed.
    """
    sides = list(sides_of(seen.shape, _ROLL_INSET, 0))
    longest = max(side.span for side in sides)

    def roll(side: Side) -> float:
        along = side.picks[0] + np.outer(_PLEAT_SHARES, side.picks[1] - side.picks[0])
        return float(seen.heights.at(along).mean())

    side = max((side for side in sides if side.span > _LONG_SIDE * longest), key=roll)
    crease = inside(seen.shape, side.picks.mean(axis=0), _ROLL_INSET) + _ROLL_INSET * side.outward
    height = np.clip(_FINGER_MARGIN + np.median(seen.points[:, 2]) / 2, *_BETWEEN_LAYERS)
    height -= min(misses * _LOWER, _MOST_LOWER)
    for length in _PEELS:
        yield _peel(crease, side.outward, height, length)
