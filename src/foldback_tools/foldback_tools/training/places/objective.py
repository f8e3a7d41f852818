"""Batches of turned and recoloured examples, and the place network's losses on them."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import Array
from foldback_garments.places.network import DEEPEST, SHAPE_CELLS, STRIDE, PlaceNet
from foldback_garments.places.picture import diameter, turning
from foldback_garments.places.reading import SYMMETRIES, shape_under
from foldback_tools.training.places.examples import Example

RIGHT_WITHIN = 0.04
"""A place that is this near the truth is right, m."""
_SCALES = (0.88, 1.12)
_ALIKE = 0.1
"""A batch is drawn from this share of the examples, of about one size, so little is padding."""
_NO_COLOR = 0.08
_STRIPED = 0.25
_HEMMED = 0.25
"""The shares of the examples that lose their colour, or get stripes, or a hem of another shade."""
_WAVE_HEIGHT = 0.001
"""Of the waves that are added to the heights, m."""


def _recolored(planes: Array, labels: Array, rng: np.random.Generator) -> Array:
    colors = planes[..., 2 + rng.permutation(3)] * rng.uniform(0.6, 1.3, 3).astype(np.float32)
    shade = np.zeros(colors.shape[:2], bool)
    if rng.random() < _STRIPED:
        wave = rng.uniform(6, 25) * labels[..., rng.integers(1, 3)]
        shade |= (wave + rng.random()) % 1 < 0.3
    if rng.random() < _HEMMED:
        shade |= labels[..., 4] < rng.uniform(0.008, 0.025)
    colors[shade & (labels[..., 0] > 0)] *= np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.1, 3))
    return colors * (rng.random() > _NO_COLOR)


def _varied(
    example: Example, scale: float, side: int, rng: np.random.Generator
) -> tuple[Array, ...]:
    """Its planes, its labels, and its shape's grid under each symmetry."""
    step = rng.choice((1, -1))
    planes, labels = (each[::step].astype(np.float32) for each in example[:2])
    planes[..., 2:] = _recolored(planes, labels, rng)
    waves = cv2.resize(rng.normal(0, _WAVE_HEIGHT, (12, 12)), planes.shape[1::-1])
    planes[..., 1] = planes[..., 1] * rng.uniform(0.85, 1.15) + waves * (planes[..., 1] != 0)
    labels[..., 3] += (planes[..., 1] - example.planes[::step, :, 1] - waves) * labels[..., 0]
    warp = turning(planes, rng.uniform(0, 2 * np.pi), scale, side)
    warp[:, 2] += rng.uniform(-1.5, 1.5, 2)
    planes = cv2.warpAffine(planes, warp, (side, side))
    labels = cv2.warpAffine(labels, warp, (side, side), flags=cv2.INTER_NEAREST)
    labels[..., [1, 2, 4]] *= scale
    zoom = cv2.getRotationMatrix2D(((SHAPE_CELLS - 1) / 2,) * 2, 0, scale)
    grid = cv2.warpAffine(
        example.shape.astype(np.float32), zoom, example.shape.shape, borderMode=cv2.BORDER_REPLICATE
    )
    return planes, labels, np.array([shape_under(each, grid) for each in SYMMETRIES])


class Objective:
    def __init__(self, network: PlaceNet, examples: Sequence[Example], batch: int) -> None:
        sizes = np.array([diameter(each.planes) for each in examples])
        self._network, self._batch = network, batch
        self._examples, self._sizes = [examples[i] for i in sizes.argsort()], np.sort(sizes)

    def _draw(self, rng: np.random.Generator) -> tuple[Tensor, ...]:
        shares = abs(rng.random() + rng.uniform(-_ALIKE, _ALIKE, self._batch) / 2)
        chosen = ((1 - abs(1 - shares)) * (len(self._examples) - 1)).astype(int)
        scales = rng.uniform(*_SCALES, self._batch)
        side = STRIDE * int(np.ceil(np.quantile(self._sizes[chosen] * scales, 0.8) / STRIDE))
        scales = np.minimum(scales, (side + 4) / self._sizes[chosen])
        examples = [self._examples[i] for i in chosen]
        rows = [
            (*_varied(e, s, side, rng), e.summary) for e, s in zip(examples, scales, strict=True)
        ]
        return tuple(
            torch.from_numpy(np.array(part, np.float32)) for part in zip(*rows, strict=True)
        )

    def __call__(self, rng: np.random.Generator) -> dict[str, Tensor]:
        planes, labels, grids, summaries = self._draw(rng)
        found = self._network(planes)
        with torch.autocast("cpu", enabled=False):
            shown = planes[..., 0] > 0
            at = (shown & (labels[..., 0] > 0)).nonzero(as_tuple=True)
            owners, truth, places = at[0], labels[at], found.places[at]
            weights = 1 / torch.bincount(owners)[owners] / len(planes)
            symmetries = torch.from_numpy(SYMMETRIES).float()
            with torch.no_grad():
                few = slice(None, None, 5)
                misses = (truth[few, 1:3] @ symmetries - places[few]).norm(dim=2)
                totals = torch.zeros(len(symmetries), len(planes)).index_add(
                    1, owners[few], misses.sqrt()
                )
                totals[torch.arange(len(symmetries))[:, None] >= summaries[:, 1]] = torch.inf
                best = totals.argmin(0)
            misses = ((truth[:, 1:3, None] * symmetries[best[owners]]).sum(1) - places).norm(dim=1)
            entropy = functional.binary_cross_entropy_with_logits
            edge = 1 + 2 * (truth[:, 4] < RIGHT_WITHIN)
            heights = (found.heights[at] - truth[:, 3]).abs()
            grid = grids[torch.arange(len(planes)), best]
            return {
                "place": weights @ (edge * (torch.log1p(misses / 0.015) + misses / 0.2)) / 1.5,
                "sure": weights
                @ entropy(found.sure[at], (misses < RIGHT_WITHIN).float(), reduction="none")
                / 2,
                "single": weights
                @ (edge * entropy(found.single[at], truth[:, 5:], reduction="none").mean(1))
                / 2,
                "cloth": entropy(found.cloth[shown], labels[..., 0][shown]),
                "height": weights @ torch.log1p(heights / 0.002) / 2,
                "depth": weights @ (edge * (found.depths[at] - truth[:, 4]).abs()) * 15,
                "shape": ((found.shape - grid).abs() * (1.2 - grid.abs() / DEEPEST)).mean() * 60,
                "disorder": (found.disorder - summaries[:, 0].clamp(0.003).log()).abs().mean() / 2,
            }
