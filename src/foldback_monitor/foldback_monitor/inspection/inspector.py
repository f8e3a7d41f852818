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

from foldback_core.types import GRIPPER, Actions, Array, Inspection, Observation
from foldback_garments.folds.expectation import Carry, Expectation, carries_of
from foldback_garments.outline import least_box, turned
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
_EDGE_TO_EDGE = 0.04  # m; a place this near the far edge is meant to meet it
_BESIDE_THE_HAND = 0.08  # m to each side, within which that edge is measured
_LEAST_EDGE_POINTS = 6
_CORRECTIONS = (0.025, 0.07)
"""The least that is worth laying a flap again for, and the most that is believed."""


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


def _overhang(carry: Carry, expected: Expectation, edge: Array) -> float:
    """How far beyond its place the edge now is that this hand lays its flap on, or 0."""
    axes = np.array([carry.forward, turned(carry.forward, np.pi / 2)])
    ring = shapely.get_coordinates(expected.shape.segmentize(_OUTLINE_TOLERANCE))
    (ahead, beside), (meant, meant_beside) = (
        axes @ (each - carry.place).T for each in (edge, ring)
    )
    near = (abs(beside) < _BESIDE_THE_HAND) & (ahead > 0)
    due = meant[abs(meant_beside) < _BESIDE_THE_HAND].max(initial=0)
    if not 0 < due < _EDGE_TO_EDGE or near.sum() < _LEAST_EDGE_POINTS:
        return 0.0
    return float(np.quantile(ahead[near], 0.8) - due)


def _landing(carries: list[Carry], expected: Expectation, edge: Array) -> Array:
    """A carry that has drawn the garment along leaves its flap short of the far edge.

    There are no `carries` if the hands only nudged a corner.
    """
    landing, overhangs = np.zeros((2, 2)), [_overhang(c, expected, edge) for c in carries]
    if carries and _CORRECTIONS[0] < np.mean(overhangs) and max(overhangs) < _CORRECTIONS[1]:
        for carry, overhang in zip(carries, overhangs, strict=True):
            landing[carry.arm] = max(overhang, 0) * carry.forward
    return landing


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
        expected, carries = Expectation(start.flat, start.creases, start.meant), []
        flopped = expected
        for carries in carries_of(actions):
            flopped = flopped.without_tail(carries).after(carries)
            expected = expected.after(carries)
        if before is None:
            return _inspection(expected, start.thickness, 0.0, "as planned")
        edge = seen_edge(seen, observation)
        if len(actions) and actions[-1, :, GRIPPER].any():
            landing = _landing(carries, expected, edge)
            short = f"the flap lands {1000 * np.linalg.norm(landing, axis=1).max():.0f} mm short"
            return replace(before, neat=not landing.any(), message=short, landing=landing)
        if not expected.shape.intersects(seen.shape):
            return _inspection(expected, before.thickness, _LOST, "it is not seen where it lay")
        ways = [expected] if np.array_equal(flopped.flat, expected.flat) else [expected, flopped]
        judged = (_judged(way, before.thickness, seen, edge, observation) for way in ways)
        return max(judged, key=lambda each: each.quality)
