"""How well garments are recognised, from noisy clouds of their outlines through ingest."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from foldback_camera.ingest import ingest
from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import Box, IngestSettings
from foldback_core.types import GARMENTS, Array, Observation, RobotState
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import Outline, box_centre, turned
from foldback_garments.recognition import Recognition, recognise
from foldback_garments.recognition.model_files import load_net
from foldback_garments.recognition.training.real_outlines import read_outlines
from foldback_sim.cell.optics.camera import CAMERA_POSES
from foldback_tools.benchmarks.outline_clouds import outline_cloud

_SEED = 700_000
_MIDDLE, _SHIFT = np.array([0.70, 0.0]), 0.04
_INGEST = IngestSettings(crop=Box(low=(0.05, -0.75, -0.30), high=(1.35, 0.75, 0.35)))
"""Its crop holds the largest garment at any turn."""
_NEAR = 0.03
_CORNERS = ("hem", "cuff", "waist", "corner")


@dataclass(frozen=True)
class RecognitionScore:
    """Of one cloud. Where the family is wrong, every landmark is infinitely far off."""

    right_family: bool
    right_category: bool
    flat: bool
    errors: dict[str, float]
    seconds: float


def observe(edge: Array, rng: np.random.Generator) -> Observation:
    """What ingest makes of the wide camera's cloud of a garment with this (K, 2) edge in `base`."""
    cell = Cell(camera=CAMERA_POSES["wide"])
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2), cell.fingertip_offset))
    return ingest(outline_cloud(edge, cell.camera, rng), cell, _INGEST, state)


def score(outline: Outline, model: Path, rng: np.random.Generator) -> RecognitionScore:
    """Lay the garment at any turn, and recognise it without being told its category."""
    yaw = rng.uniform(-np.pi, np.pi)
    edge = turned(outline.points, yaw)
    shift = _MIDDLE + rng.uniform(-_SHIFT, _SHIFT, 2) - box_centre(edge)
    observation, errors = observe(edge + shift, rng), dict.fromkeys(outline.landmarks, np.inf)
    start = time.process_time()
    try:
        found = recognise(observation, model=model)
    except FoldBackError:
        return RecognitionScore(False, False, False, errors, time.process_time() - start)
    seconds = time.process_time() - start
    if right := found.family == outline.family:
        truth = turned(np.array(list(outline.landmarks.values())), yaw) + shift
        errors = dict(zip(errors, _distances(found, truth), strict=True))
    return RecognitionScore(
        right, found.category == outline.category, found.state == "flat", errors, seconds
    )


def _distances(found: Recognition, truth: Array) -> Array:
    """A rectangle's corners may be numbered from any of them."""
    places = np.array(list(found.landmarks.values()))[:, :2]
    starts = range(4 if found.family == "rectangle" else 1)
    return min((np.linalg.norm(np.roll(places, k, 0) - truth, axis=1) for k in starts), key=np.sum)


def figures(name: str, scores: Sequence[RecognitionScore]) -> dict[str, Any]:
    """Rates, and quantiles of the error in millimetres. One that is infinite is None."""
    errors = [(key, error) for each in scores for key, error in each.errors.items()]
    corners = [error for key, error in errors if key.startswith(_CORNERS)]
    median, high = 1e3 * np.quantile(corners, [0.5, 0.9], method="nearest")
    return {
        "outlines": name,
        "clouds": len(scores),
        "family": float(np.mean([each.right_family for each in scores])),
        "category": float(np.mean([each.right_category for each in scores])),
        "flat": float(np.mean([each.flat for each in scores])),
        "within_3cm": float(np.mean([error <= _NEAR for _, error in errors])),
        "corner_median_mm": float(median) if np.isfinite(median) else None,
        "corner_p90_mm": float(high) if np.isfinite(high) else None,
        "ms": 1e3 * float(np.median([each.seconds for each in scores])),
    }


def measure(model: Path, real: Path | None, turns: int, drawn: int) -> Iterator[dict[str, Any]]:
    """The held-out outlines in `real`, at several turns; then `drawn` of each category."""
    load_net(model)
    held_out = read_outlines(real, held_out=True) if real else []
    rng, everything = np.random.default_rng([_SEED, 0]), []
    for category in sorted({outline.category for outline in held_out}):
        outlines = [outline for outline in held_out if outline.category == category] * turns
        everything += (scores := [score(outline, model, rng) for outline in outlines])
        yield figures(f"real {category}", scores)
    if everything:
        yield figures("all real", everything)
    rng = np.random.default_rng([_SEED, 1])
    for category in GARMENTS if drawn else ():
        scores = [score(draw_outline(category, rng), model, rng) for _ in range(drawn)]
        yield figures(f"drawn {category}", scores)
