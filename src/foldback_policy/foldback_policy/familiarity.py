"""Refusing a garment that is unlike every one in training."""

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Observation
from foldback_policy.frame import NOMINAL_SIZE, GarmentFrame

Ranges = dict[str, tuple[float, float]]
_FILL_CELLS = 12
_SLACK = {"short side, m": 0.06, "long side, m": 0.08, "height, m": 0.02, "share of its box": 0.15}


def measure(observation: Observation, frame: GarmentFrame) -> dict[str, float]:
    points = frame.to_frame(observation.garment_points)
    half = NOMINAL_SIZE / 2
    counts = np.histogramdd(points[:, :2], bins=_FILL_CELLS, range=[(-half, half)] * 2)[0]
    values = *sorted(frame.size), np.quantile(points[:, 2], 0.9), np.mean(counts > 0)
    return dict(zip(_SLACK, map(float, values), strict=True))


def ranges_of(measures: list[dict[str, float]]) -> Ranges:
    """What to accept, given the measures of every training garment."""
    return {
        name: (min(m[name] for m in measures) - slack, max(m[name] for m in measures) + slack)
        for name, slack in _SLACK.items()
    }


def require_familiar(measures: dict[str, float], ranges: Ranges, garment: str) -> None:
    strange = [
        f"{name}: {value:.2f}, not {max(ranges[name][0], 0):.2f} to {ranges[name][1]:.2f}"
        for name, value in measures.items()
        if name in ranges and not ranges[name][0] <= value <= ranges[name][1]
    ]
    if strange:
        raise FoldBackError(
            ErrorCode.UNFAMILIAR_GARMENT,
            f"what lies on the table is unlike any {garment} in training ({'; '.join(strange)}); "
            "lay it flat and wholly in view",
        )
