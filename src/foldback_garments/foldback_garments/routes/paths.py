"""The fingertips' path through one stage, from where each hand picks to where it places.

The shapes in `SHAPES_FILE` began as those of `foldback search-paths`, and most were then adjusted
by comparing a few variants. These are the reasons for them:

- The arcs of the first halves peak at nearly half their span, which lifts the whole flap. On a
  lower arc the crease rolls forward under the flap, and drags the garment along a slippery table.
- A flap of more layers takes a lower arc. It is stiffer, so it would lift the strip beneath it,
  which then swings sideways or is pulled along.
- The hands come in low and do not draw back. Soft cloth stands up at the fingers as it lands, and a
  hand that draws back folds that edge over.
- The second half is pinched farther from the edge, so that the inner layers are held too.
- A flap is laid past its mirror image, and further on a thicker stack, since the crease takes up
  cloth.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from pydantic import Field, TypeAdapter

from foldback_core.cell import TABLE_Z
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.settings import Settings
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array
from foldback_garments.routes.goals import MoveKind

SHAPES_FILE = Path(__file__).with_name("path_shapes.json")
PICK_Z = TABLE_Z - 0.007
"""A pick aims below the table, as in real demonstrations."""
_TRANSIT_STEPS = 8
_DESCENT_STEPS = 3
_ARC_STEPS = 13
_LANDING_STEPS = 3
_RETREAT_STEPS = 3
_HOVER_Z = TABLE_Z + 0.10  # m
_RETREAT_Z = TABLE_Z + 0.13  # m
_LEAST_LIFT = 0.078
"""The monitor judges a grasp once the hand is 7 cm up."""
_LEAST_BULGE = 0.02
_NARROW_FLAP = 0.35
"""Between hands that are farther apart, a flap sags, and lands short unless it is drawn past its
place. The edge of a narrower one stands up at the hands, and would fall back on their return."""
_PARTING = 0.1
"""After a sleeve, each of two hands draws back this far to its own side. They change places on
their way to the other sleeve, and would meet."""
STANDBY = np.array([[0.50, 0.42, 0.12], [0.50, -0.42, 0.12]])


class PathShape(Settings):
    """What the search chooses for a kind of stage. Its bounds are the search's too."""

    inset: float = Field(0.014, ge=0.011, le=0.045, description="Of a pick from the edge, m")
    corner_angle: float = Field(
        0.78, ge=0.2, le=1.3, description="The larger, the farther apart two hands pick, rad"
    )
    peak: float = Field(0.36, ge=0.15, le=0.6, description="The arc's height over its span")
    thick_peak: float = Field(
        0.39, ge=0.15, le=0.6, description="The same for a flap of three or more layers"
    )
    peak_at: float = Field(0.5, ge=0.15, le=0.8, description="The share of the span before it")
    steepness: float = Field(1.4, ge=0.8, le=2.6, description="1 for an ellipse, 2 for a parabola")
    overshoot: float = Field(
        0.01, ge=-0.03, le=0.06, description="How far past the place the arc ends, m"
    )
    overshoot_gain: float = Field(
        0.0, ge=0, le=0.15, description="Further overshoot, over the hands' distance beyond 0.35 m"
    )
    hover: float = Field(0.03, ge=0, le=0.1, description="How far above the place it ends, m")
    shortfall: float = Field(
        0.01, ge=-0.025, le=0.04, description="From the pick's mirror image to the place, m"
    )
    stack_gain: float = Field(
        0.0,
        ge=-0.005,
        le=0.02,
        description="How much further, for each further layer under the place, m",
    )
    release: float = Field(0.02, ge=0.008, le=0.05, description="The place's height, m")
    release_gain: float = Field(
        0.0, ge=0, le=0.005, description="Further height, for each further layer under the place, m"
    )
    least_span: float = Field(
        0.0, ge=0, le=0.12, description="A stiff flap that is carried less far springs back, m"
    )
    tension: float = Field(
        0.004, ge=-0.005, le=0.015, description="How far each of two hands draws outward, m"
    )


class Ends(NamedTuple):
    """Of one hand's carry, in `base`."""

    pick: Array
    """(3,)"""
    mirror: Array
    """(2,) where the picked cloth belongs."""


Shapes: TypeAlias = Mapping[MoveKind, PathShape]
SHAPES_FORMAT = TypeAdapter(dict[MoveKind, PathShape])


@cache
def searched_shapes() -> Shapes:
    return SHAPES_FORMAT.validate_json(SHAPES_FILE.read_bytes())


def _eased(steps: int) -> Array:
    """(steps, 1) progress from just after 0 to 1, gentle at both ends."""
    linear = np.linspace(0, 1, steps + 1)[1:, None]
    return (linear + (1 - np.cos(np.pi * linear)) / 2) / 2


def _line(start: Array, stop: Array, steps: int) -> Array:
    return start + _eased(steps) * (stop - start)


def _carry(ends: Ends, apart: Array, shape: PathShape) -> Array:
    """From the pick to about its mirror image. `apart` is from the other hand's pick."""
    pick, mirror = ends
    span, width = np.linalg.norm(mirror - pick[:2]), np.linalg.norm(apart)
    overshoot = shape.overshoot + shape.overshoot_gain * max(float(width) - _NARROW_FLAP, 0)
    forward = (mirror - pick[:2]) / span
    carried = max(span - shape.shortfall, shape.least_span)
    place = np.array([*(pick[:2] + carried * forward), TABLE_Z + shape.release])
    end = place + np.array([*(overshoot * forward), shape.hover])
    along = (1 - np.cos(np.pi * np.arange(1, _ARC_STEPS + 1) / _ARC_STEPS))[:, None] / 2
    rising, falling = shape.steepness * shape.peak_at, shape.steepness * (1 - shape.peak_at)
    bulge = along**rising * (1 - along) ** falling
    arc = pick + along * (end - pick)
    middle = pick[2] + shape.peak_at * (end[2] - pick[2])
    peak = max(pick[2] + max(shape.peak * span, _LEAST_LIFT) - middle, _LEAST_BULGE)
    arc[:, 2:] += peak * bulge / bulge.max()
    path = np.vstack([arc, _line(end, place, _LANDING_STEPS)])
    drawn = np.interp(np.arange(len(path)), [0, 3, len(path) - 2, len(path) - 1], [0, 1, 1, 0.5])
    path[:, :2] += shape.tension * drawn[:, None] * apart / (width + 1e-9)
    return path


def _working_path(start: Array, pick: Array, carry: Array, aside: float) -> Array:
    hover = np.array([*pick[:2], _HOVER_Z])
    away = np.array([carry[-1, 0], carry[-1, 1] + aside, _RETREAT_Z])
    reach = _line(start, hover, _TRANSIT_STEPS), _line(hover, pick, _DESCENT_STEPS)
    retreat = _line(carry[-1], away, _RETREAT_STEPS)
    retreat[0, 1] = carry[-1, 1]
    return np.vstack([*reach, pick, carry, carry[-1], retreat])


def stage_actions(
    tips: Array,
    ends: Mapping[int, Ends],
    shape: PathShape,
    one_flap: bool,
    parting: bool = False,
) -> Actions:
    """From (2, 3) fingertips. `ends` has each working arm's."""
    closes = _TRANSIT_STEPS + _DESCENT_STEPS
    opens = closes + 1 + _ARC_STEPS + _LANDING_STEPS
    actions = np.zeros((opens + 1 + _RETREAT_STEPS, 2, 8))
    for arm in ARMS:
        if arm in ends:
            pick = ends[arm].pick
            apart = (
                pick[:2] - ends[1 - arm].pick[:2] if one_flap and len(ends) == 2 else np.zeros(2)
            )
            carry = _carry(ends[arm], apart, shape)
            aside = parting * _PARTING * np.sign(STANDBY[arm, 1])
            actions[:, arm, POSITION] = _working_path(tips[arm], pick, carry, aside)
            actions[closes:opens, arm, GRIPPER] = 1
        else:
            actions[:, arm, POSITION] = STANDBY[arm]
            actions[:_TRANSIT_STEPS, arm, POSITION] = _line(tips[arm], STANDBY[arm], _TRANSIT_STEPS)
        actions[:, arm, QUATERNION] = reaching_orientation(arm, actions[:, arm, POSITION]).as_quat()
    return actions
