"""How much too far each hand of a logged fold laid its flap, judging by the crease that it made.

A hand that lays its flap too far rolls the crease after it, by half as much. So the camera's view
of the crease tells the miss, even where the flap's own edge is lost against the cloth below.
"""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy.stats import theilslopes

from foldback_core.formats.fold_log import Log
from foldback_core.formats.fold_log_records import Entry, PlanRecord
from foldback_core.formats.fold_log_views import observation_of
from foldback_core.types import Array, Observation
from foldback_garments.folds.creases import Crease
from foldback_garments.outline import turned
from foldback_garments.recognition.alignment import locator, seen_edge
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.network.fold_frame import FoldFrame
from foldback_policy.network.frame import LEAST_GARMENT_POINTS
from foldback_policy.network.staged.template import STEPS
from foldback_policy.network.staged.tokens import flat_in_base, flat_in_frame

_SHARES = np.linspace(0.15, 0.85, 12)  # of a crease's length, at which it is measured
_STRIP = 0.008  # m to each side of such a place
_MOST_MISS = 0.06  # m from the meant crease; an edge that is farther is another edge
_LEAST_MEASURES = 6  # of those places
_ROLL_WIDTH = 0.04  # m from the edge, within which a crease is highest
_ROLL_QUANTILE = 0.9
_ROLL_LOSS = np.pi / 4 - 1 / 2
"""A half-round crease stands this share of its height inside a sharp one, for the same flap."""
_USUAL_OVERSHOOT = 0.005  # m; the median that this measures in a sound simulated cell


def _advances(crease: Crease, places: Array, seen: Silhouette, edge: Array) -> Array:
    """How far inside each of these places on the meant crease the made one lies, or NaN."""
    axes, advances = np.array([crease.along, crease.outward]).T, []
    for place in places:
        beside, beyond = ((edge - place) @ axes).T
        if not (near := (abs(beside) < _STRIP) & (abs(beyond) < _MOST_MISS)).any():
            advances.append(np.nan)
            continue
        made = place + beyond[near].max() * crease.outward
        roll = seen.points[np.linalg.norm(seen.points[:, :2] - made, axis=1) < _ROLL_WIDTH, 2]
        height = np.quantile(roll, _ROLL_QUANTILE) if len(roll) else np.nan
        advances.append(-beyond[near].max() - _ROLL_LOSS * height)
    return np.array(advances)


def _along(crease: Crease, shape: shapely.Geometry) -> Array:
    """(N, 2) places on the part of the crease that crosses the cloth."""
    ends = crease.point + np.outer((-shape.length, shape.length), crease.along)
    lengths = (shapely.get_coordinates(shapely.LineString(ends) & shape) - ends[0]) @ crease.along
    if not len(lengths):
        return np.zeros((0, 2))
    return ends[0] + np.outer(lengths.min() + _SHARES * np.ptp(lengths), crease.along)


def _at_hands(places: Array, advances: Array, hands: Array) -> Array:
    """The advance in line with each hand. `places` and `hands` are distances along the crease."""
    if (seen := np.isfinite(advances)).sum() < _LEAST_MEASURES:
        return np.full(len(hands), np.nan)
    if len(hands) == 1:
        return np.median(advances[seen], keepdims=True)
    line = theilslopes(advances[seen], places[seen], method="joint")
    return line.intercept + line.slope * hands


def _frame_of(plan: PlanRecord) -> FoldFrame | None:
    """None if the plan is another planner's."""
    try:
        frame = FoldFrame.unpack(np.array(plan.context))
    except (ValueError, IndexError):
        return None
    return frame if len(frame.edge) and len(frame.stages) * STEPS == len(plan.paths[0]) else None


def _overshoots(
    frame: FoldFrame, plan: PlanRecord, index: int, before: Observation, after: Observation
) -> Array:
    """(2,) of the stage `index`, as they would have been had the plan made no allowance."""
    goal, found = frame.goals[index], np.full(2, np.nan)
    keys = [key for key in plan.key_points if key.kind == "pick" and key.step // STEPS == index]
    if not (goal.stage.creases and keys):
        return found
    arms = np.array([key.arm for key in keys])
    picks = flat_in_frame(np.array([key.position[:2] for key in keys]), frame)
    flaps = np.argmax([crease.beyond(picks) for crease in goal.stage.creases], axis=0)
    locate = locator(shapely.transform(goal.shape, lambda xy: flat_in_base(xy, frame)), before)
    edge = seen_edge(seen := Silhouette.of(after), after)
    for flap in np.unique(flaps):
        crease, hands = goal.stage.creases[flap], flaps == flap
        along = _along(crease, goal.shape)
        in_base = Crease(flat_in_base(crease.point, frame), turned(crease.outward, frame.yaw))
        advances = _advances(in_base, locate(flat_in_base(along, frame)), seen, edge)
        at_hands = _at_hands(along @ crease.along, advances, picks[hands] @ crease.along)
        found[arms[hands]] = 2 * at_hands - _USUAL_OVERSHOOT
    return found + frame.overshoots


def _stages_with_views(log: Log) -> Iterator[tuple[Entry, Observation, Observation]]:
    """Each `stage_done`, with the views right before and after its stage.

    A stage whose flap was laid again is left out, since it was not run as planned.
    """
    entries = [each for each in log.entries if each.view or each.kind in ("stage_done", "mending")]
    for before, done, after in zip(entries, entries[1:], entries[2:], strict=False):
        if done.kind == "stage_done" and before.view and after.view and after.kind != "planned":
            yield done, observation_of(before.view), observation_of(after.view)


def overshoots_in(log: Log) -> Array:
    """(S, 2) for each stage that the camera saw, how much too far the plain policy lays it, m.

    It is NaN for a hand that was idle, or whose crease was hidden.
    """
    stages = []
    for done, *views in _stages_with_views(log):
        seen = min(len(view.points) for view in views) >= LEAST_GARMENT_POINTS
        if seen and done.plan and (frame := _frame_of(done.plan)):
            stages.append(_overshoots(frame, done.plan, done.stage - 1, *views))
    return np.reshape([each for each in stages if np.isfinite(each).any()], (-1, 2))
