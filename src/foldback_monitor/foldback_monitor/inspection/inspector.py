"""The inspector's role: a verdict from the garment's outline and height.

It traces the outline as the plan begins, folds that over the plan's creases, and moves the result
to fit the edge that it sees. Each measure of `Misfit` is divided by its limit, and s is the root of
the sum of their squares, so several small faults add up. A fold is neat if s is under 1, and its
quality is 1 / (1 + s³).

The limits come from a logistic regression on simulated folds that were clearly neat or clearly
not, with the first two widened until 3% of neat folds fail. Real folds may need others:
`scripts/fit_verdict.py` fits them again.
"""

from dataclasses import replace

import numpy as np
import shapely

from foldback_core.types import Actions, Array, Inspection, Observation
from foldback_garments.folds.expectation import Expectation, carries_of
from foldback_garments.outline import least_box
from foldback_garments.recognition.alignment import seen_edge
from foldback_garments.recognition.silhouette import Silhouette
from foldback_monitor.inspection.misfit import Misfit, aligned, misfit

LIMITS = Misfit(0.022, 0.072, 0.033, 0.016, 0.059, 0.024, bumps=0.0096, creases=0.037)
"""Any one of these makes a fold untidy by itself. They were fitted to simulated tuning folds."""
_WORDS = (
    "cloth sticks out {:.0f} mm beyond the expected outline",
    "cloth falls {:.0f} mm short of the expected outline",
    "the outline is {:.0f} mm from the expected one on average",
    "the fold is {:.0f} mm too wide all around",
    "it stands {:.0f} mm higher than its layers would",
    "a ridge of {:.0f} mm runs across it",
    "its top is bumpy, with steps of {:.0f} mm",
    "its creases leave the cloth {:.0f} mm from its place on average",
)
_STEEPNESS = 3
_LOST = 1.0
"""The share for a garment that the mask has lost: not neat, but no reason to start over."""
_LEAST_POINTS = 50
_THICKNESS = (0.001, 0.006)  # m, the least and greatest of one layer
_OUTLINE_TOLERANCE = 0.002  # m


def _quality(share: float) -> float:
    return 1 / (1 + share**_STEEPNESS)


def _inspection(expected: Expectation, thickness: float, share: float, message: str) -> Inspection:
    outline = shapely.get_coordinates(expected.shape.simplify(_OUTLINE_TOLERANCE))[:-1]
    quality = _quality(share)
    shapes = expected.flat, expected.creases, outline
    return Inspection(bool(share < 1), quality, message, *shapes, thickness, meant=expected.meant)


def _as_it_lies(seen: Silhouette) -> Inspection:
    flat = shapely.get_coordinates(seen.shape.simplify(_OUTLINE_TOLERANCE))[:-1]
    thickness = float(np.clip(np.median(seen.points[:, 2]), *_THICKNESS))
    return _inspection(Expectation(flat, np.zeros((0, 2, 2))), thickness, 0.0, "as it lies")


def _judged(
    expected: Expectation, thickness: float, seen: Silhouette, edge: Array, view: Observation
) -> Inspection:
    expected = aligned(expected, edge)
    found = misfit(expected, thickness, seen, edge, view)
    worst = int(np.argmax(shares := np.maximum(found, 0) / LIMITS))
    message = _WORDS[worst].format(1000 * found[worst])
    inspection = _inspection(expected, thickness, float(np.linalg.norm(shares)), message)
    short, long = least_box(seen.edge).tolist()
    return replace(inspection, size=(short, long))


class FoldInspector:
    """It needs no category, so it judges a garment that was taught by demonstration too."""

    def inspect(
        self, before: Inspection | None, actions: Actions, observation: Observation
    ) -> Inspection:
        if observation.garment.sum() < _LEAST_POINTS or (before and not len(before.flat)):
            nothing, message = np.zeros((0, 2)), "no garment was seen"
            creases = nothing.reshape(0, 2, 2)
            return Inspection(False, _quality(_LOST), message, nothing, creases, nothing, 0.0)
        seen = Silhouette.of(observation)
        start = before or _as_it_lies(seen)
        expected = flopped = Expectation(start.flat, start.creases, start.meant)
        for carries in carries_of(actions):
            flopped = flopped.without_tail(carries).after(carries)
            expected = expected.after(carries)
        if before is None:
            return _inspection(expected, start.thickness, 0.0, "as planned")
        edge = seen_edge(seen, observation)
        if not expected.shape.intersects(seen.shape):
            return _inspection(expected, before.thickness, _LOST, "it is not seen where it lay")
        ways = [expected] if np.array_equal(flopped.flat, expected.flat) else [expected, flopped]
        judged = (_judged(way, before.thickness, seen, edge, observation) for way in ways)
        return max(judged, key=lambda each: each.quality)
