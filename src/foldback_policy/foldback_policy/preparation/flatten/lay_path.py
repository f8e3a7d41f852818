"""The hands' path in a lay: they part, lift the cloth until it hangs, and lay it with a drag."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_policy.preparation.motions import LIFT, LOW, Carry, at_height

_DEEPEST = 0.79  # m; cloth that reaches farther behind the hands is laid along the table
_WIDEST_SIDEWAYS = 0.62  # m between the hands, for that
_SIDEWAYS = (0.46, 0.42, 0.37, 0.3)  # m that the hands then go to either side
_FARTHEST = (1.11, 1.05, 0.97)  # m from the robot, where a stroke toward it may start
_NEAREST = (0.27, 0.35, 0.45)  # and where it may end
_RUN_OUT = 0.22  # m by which the stroke is longer than the cloth, if there is room
_CLEAR = 0.08  # m by which the cloth is lifted higher than it is long
_RISEN = 0.5  # of the hang, as the hands reach the start; from higher, the tail ends tucked under
_LATEST_LANDING = 0.87  # of the stroke
_LANDING = 0.045  # m over the table, at which the hands drag


@dataclass(frozen=True, eq=False)
class Lay:
    """Lengths are in metres."""

    picks: Array
    """(2, 3) with their heights over the table."""
    places: Array
    """(2, 2) of the picks, on the flat garment."""
    span: float
    length: float
    """How far the cloth hangs below the hands."""
    depth: float
    """How far it reaches behind them when it lies flat."""
    ceiling: float

    def carries(self) -> Iterator[Carry]:
        """The longest strokes first. The arms may reach only the shorter."""
        middle = TABLE_MIDDLE[0]
        if self.depth > _DEEPEST and self.span < _WIDEST_SIDEWAYS:
            ways = np.array([1, -1]) * (1 if self.picks[:, 1].mean() < 0 else -1)
            for reach, way in product(_SIDEWAYS, ways):
                yield self._carry(np.array([middle, -way * reach]), np.array([middle, way * reach]))
        stroke, strokes = self.length + _RUN_OUT, []
        for nearest, farthest in product(_NEAREST, _FARTHEST):
            near = max(min(middle - self.depth / 2, farthest - stroke), nearest)
            strokes.append((min(near + stroke, farthest), near))
        for far, near in dict.fromkeys(strokes):
            yield self._carry(np.array([far, 0]), np.array([near, 0]))

    def _carry(self, start: Array, stop: Array) -> Carry:
        """With the middle of the hands going from high over `start` to `stop`."""
        picks, stroke = self.picks, float(np.linalg.norm(stop - start))
        forward, hang = (stop - start) / stroke, min(self.length + _CLEAR, self.ceiling)
        across = turned(forward, np.pi / 2)
        across *= np.copysign(self.span, (picks[0] - picks[1])[:2] @ across)
        sides = np.outer((0.5, -0.5), across)
        heights = picks[:, 2].max().clip(0) + LIFT, min(3 * LIFT, hang)
        lifted = [at_height(picks[:, :2], height) for height in heights]
        landing = min(hang, _LATEST_LANDING * stroke)
        path = (0, _RISEN * hang), (0, hang), (landing, _LANDING), (stroke, LOW)
        hands = [at_height(start + along * forward + sides, height) for along, height in path]
        waypoints = np.array([picks, *lifted, *hands])
        message = "lifting it by two points, and laying it out"
        return Carry(waypoints, message, "lay", span=self.span, held=self.places)
