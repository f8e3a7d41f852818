"""Refusing a garment that is out of place, or unlike every one in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Settings
from foldback_core.types import Array, Observation
from foldback_policy.network.boxes import CELLS, OrientedBox, mismatch
from foldback_policy.network.frame import GarmentFrame

_PLACE_SLACK = {"centre x, m": 0.10, "centre y, m": 0.10}
_SLACK = _PLACE_SLACK | {"short side, m": 0.06, "long side, m": 0.08, "height, m": 0.02}
_MISMATCH_SLACK = 0.09
_HEIGHT_QUANTILE = 0.9
_KEPT_SILHOUETTES = 128
_TURNS = np.radians([0, -2, 2, -4, 4])


@dataclass(frozen=True, eq=False)
class ShapeDescriptor:
    """What is compared of a garment's first view."""

    measures: dict[str, float]
    silhouettes: Array
    """In its frame, then in frames turned a little: a hand-laid garment has no exact axis."""

    @classmethod
    def of(cls, observation: Observation, frame: GarmentFrame) -> "ShapeDescriptor":
        points = observation.garment_points
        height = np.quantile(frame.to_frame(points)[:, 2], _HEIGHT_QUANTILE)
        values = *frame.centre, *sorted(frame.size), height
        measures = dict(zip(_SLACK, map(float, values), strict=True))
        return cls(
            measures,
            np.array([OrientedBox(points[:, :2], frame.yaw + turn).silhouette for turn in _TURNS]),
        )


class FamiliarShapes(Settings):
    """The garments that a policy accepts."""

    ranges: dict[str, tuple[float, float]]
    silhouettes: tuple[Annotated[str, Field(pattern=f"^[0-9]{{{CELLS**2}}}$")], ...] = Field(
        min_length=1, description="Ninths of cover, cell by cell, that span those in training"
    )
    most_mismatch: float = Field(ge=0, description="From the nearest of them")

    @classmethod
    def from_training(cls, seen: Sequence[ShapeDescriptor], mirror: bool) -> "FamiliarShapes":
        ranges = {}
        for name, slack in _SLACK.items():
            values = [each.measures[name] for each in seen]
            ranges[name] = round(min(values) - slack, 3), round(max(values) + slack, 3)
        shapes = np.array([each.silhouettes[0] for each in seen])
        shapes = np.concatenate([shapes, shapes[..., ::-1]]) if mirror else shapes
        kept, apart = [], np.ones(len(shapes))
        # Those that are left out show how far an unseen garment may be from the ones kept.
        for _ in range(min(_KEPT_SILHOUETTES, (len(shapes) + 1) // 2)):
            kept.append(shapes[apart.argmax()])
            apart = np.minimum(apart, mismatch(shapes, kept[-1]))
        digits = tuple("".join(f"{9 * cover:.0f}" for cover in shape.flat) for shape in kept)
        most = round(float(apart.max()) + _MISMATCH_SLACK, 3)
        return cls(ranges=ranges, silhouettes=digits, most_mismatch=most)

    def mismatch(self, shape: ShapeDescriptor) -> float:
        known = np.array([list(digits) for digits in self.silhouettes], float) / 9
        return float(mismatch(known.reshape(-1, 1, CELLS, CELLS), shape.silhouettes).min())

    def require(self, shape: ShapeDescriptor, garment: str) -> None:
        """Raise `UNFAMILIAR_GARMENT`, with every reason."""
        strange = {
            name: f"{name}: {shape.measures[name]:.2f}, not {low:.2f} to {high:.2f}"
            for name, (low, high) in self.ranges.items()
            if name in shape.measures and not low <= shape.measures[name] <= high
        }
        if (unlike := self.mismatch(shape)) > self.most_mismatch:
            strange["outline"] = (
                f"outline: {unlike:.0%} unlike the nearest, where {self.most_mismatch:.0%} may be"
            )
        if not strange:
            return
        reasons = "; ".join(strange.values())
        if strange.keys() & _PLACE_SLACK:
            message = f"the {garment} lies out of reach ({reasons}); move it to the middle"
        else:
            message = (
                f"what lies on the table is unlike any {garment} in training ({reasons}); check "
                "the category, and lay it flat, wholly in view and the usual way round"
            )
        raise FoldBackError(ErrorCode.UNFAMILIAR_GARMENT, message)
