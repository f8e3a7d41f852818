"""Batches of turned and recoloured examples, and the place network's losses on them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.places.network import DEEPEST, SHAPE_CELLS, STRIDE, PlaceNet, Prediction
from foldback_garments.places.picture import diameter, warp_into
from foldback_garments.places.pinch_heights import GRIPS
from foldback_garments.places.reading import SYMMETRIES, shape_under
from foldback_sim.teaching.hanging import DIRTY_ERROR, WORST_ERROR, LayTable
from foldback_tools.training.places.episodes import Episode
from foldback_tools.training.places.examples import Example

RIGHT_WITHIN = 0.04
"""A place that is this near the truth is right, m."""
_SCALES = (0.88, 1.12)
_MOST_STRAIN = 0.09
"""A picture is strained by up to its disorder in metres, and this, so that it is not memorised."""
_ALIKE = 0.1
"""A batch is drawn from this share of the examples, of about one size, so little is padding."""
_NO_COLOR = 0.08
_STRIPED = 0.25
_HEMMED = 0.25
"""The shares of the examples that lose their colour, or get stripes, or a hem of another shade."""
_WAVE_HEIGHT = 0.001
"""Of the waves that are added to the heights, m."""
_USELESS_MISS = 0.15
"""Moving a point mends nothing if its place is this far wrong, m."""
_GRASPS = 32
"""Lays are judged for the pairs of so many cells of each example."""
_CHOOSINESS = 4.0
"""A cell is drawn for that with a chance that falls with this power of its expected disorder."""
_OVERSHOOT_SHARE = 0.15
"""Of the spans, which come out longer than the truth."""
_NEAR_THE_BEST = 0.4
"""Lays count most if the logarithms of their expected errors are within this of the least."""
_SYMMETRIES = torch.from_numpy(SYMMETRIES).float()
_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")


class _Batch(NamedTuple):
    tables: Sequence[LayTable]
    planes: Tensor
    labels: Tensor
    grids: Tensor
    """(B, 8, SHAPE_CELLS, SHAPE_CELLS) the shape under each symmetry."""
    summaries: Tensor
    scales: Tensor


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
    planes: Array = example.planes[::step].astype(np.float32)
    labels: Array = example.labels[::step].astype(np.float32)
    planes[..., 2:] = _recolored(planes, labels, rng)
    waves = cv2.resize(rng.normal(0, _WAVE_HEIGHT, (12, 12)), planes.shape[1::-1])
    planes[..., 1] = planes[..., 1] * rng.uniform(0.85, 1.15) + waves * (planes[..., 1] != 0)
    labels[..., 3] += (planes[..., 1] - example.planes[::step, :, 1] - waves) * labels[..., 0]
    shear, stretch = rng.uniform(-1, 1, 2) * min(float(example.summary[0]), _MOST_STRAIN)
    strain = np.array([[1 + stretch, shear], [shear, 1 - stretch]])
    warp = warp_into(side, planes, scale * turned(strain, rng.uniform(0, 2 * np.pi)))
    labels[..., [1, 2, 4]] *= scale
    warp[:, 2] += rng.uniform(-1.5, 1.5, 2)
    planes = cv2.warpAffine(planes, warp, (side, side))
    labels = cv2.warpAffine(labels, warp, (side, side), flags=cv2.INTER_NEAREST)
    zoom = cv2.getRotationMatrix2D(((SHAPE_CELLS - 1) / 2,) * 2, 0, scale)
    grid = cv2.warpAffine(
        example.shape.astype(np.float32), zoom, example.shape.shape, borderMode=cv2.BORDER_REPLICATE
    )
    return planes, labels, np.array([shape_under(each, grid) for each in SYMMETRIES])


def _best_symmetries(places: Tensor, truth: Tensor, owners: Tensor, counts: Tensor) -> Tensor:
    """(B,) which of each example's first `counts` symmetries fits its places best."""
    few = slice(None, None, 5)
    misses = (truth[few] @ _SYMMETRIES - places[few].detach()).norm(dim=2)
    totals = torch.zeros(len(_SYMMETRIES), len(counts)).index_add(1, owners[few], misses.sqrt())
    totals[torch.arange(len(_SYMMETRIES))[:, None] >= counts] = torch.inf
    return totals.argmin(0)


def _dirt(single: Tensor, labels: Tensor) -> Tensor:
    """The disorder that is added by the pinch that the logits `single` prefer."""
    grips = torch.from_numpy(GRIPS).float()
    better = (single.detach().sigmoid() * grips).argmax(-1, keepdim=True)
    clean = (labels[..., 5:7] * grips).gather(-1, better)[..., 0]
    return DIRTY_ERROR * (1 - clean) + WORST_ERROR * (1 - labels[..., 0])


def _cell_losses(found: Prediction, batch: _Batch) -> dict[str, Tensor]:
    shown, cells = batch.planes[..., 0] > 0, found.cells
    at = (shown & (batch.labels[..., 0] > 0)).nonzero(as_tuple=True)
    owners, truth, places = at[0], batch.labels[at], cells.places[at]
    weights = 1 / torch.bincount(owners)[owners] / len(shown)
    edges = weights * (1 + 2 * (truth[:, 4] < RIGHT_WITHIN))
    best = _best_symmetries(places, truth[:, 1:3], owners, batch.summaries[:, 1])
    misses = ((truth[:, 1:3, None] * _SYMMETRIES[best[owners]]).sum(1) - places).norm(dim=1)
    grid, labels = batch.grids[torch.arange(len(shown)), best], batch.labels[shown]
    least = (labels[:, 9] + _dirt(cells.single[shown], labels)).clamp(max=WORST_ERROR).log()
    mended = truth[:, 10].clamp(0, 1) * (1 - misses.detach() / _USELESS_MISS).clamp(min=0)
    return {
        "mends": edges @ _entropy(cells.mends[at], mended) * 15,
        "place": edges @ (torch.log1p(misses / 0.015) + misses / 0.2) / 1.5,
        "sure": weights @ _entropy(cells.sure[at], (misses < RIGHT_WITHIN).float()) / 2,
        "single": edges @ _entropy(cells.single[at], truth[:, 5:7]).mean(1),
        "cloth": _entropy(cells.cloth[shown], labels[:, 0]).mean(),
        "height": weights @ torch.log1p((cells.heights[at] - truth[:, 3]).abs() / 0.002) / 2,
        "depth": edges @ (cells.depths[at] - truth[:, 4]).abs() * 15,
        "promise": (cells.promise[shown] - least).square().mean(),
        "shape": ((found.shape - grid).abs() * (1.2 - grid.abs() / DEEPEST)).mean() * 60,
        "disorder": (found.disorder - batch.summaries[:, 0].clamp(0.003).log()).abs().mean(),
    }


def _lay_losses(network: PlaceNet, found: Prediction, batch: _Batch) -> dict[str, Tensor]:
    """The mean logarithm of the error is learned, since that follows how many moves are left."""
    luck = -torch.empty_like(found.cells.promise).exponential_().log()
    chances = luck - _CHOOSINESS * found.cells.promise.detach() - 1e3 * (batch.planes[..., 0] <= 0)
    cells = chances.flatten(1).topk(_GRASPS).indices
    rows, columns = cells // chances.shape[2], cells % chances.shape[2]
    at = torch.arange(len(cells))[:, None], rows, columns
    judged, truth = network.judge(found, rows, columns), batch.labels[at]
    nodes = truth[..., 7].long().numpy()
    tabled = [each.outcomes[np.ix_(n, n)] for each, n in zip(batch.tables, nodes, strict=True)]
    outcomes = torch.from_numpy(np.array(tabled, np.float32))
    added = truth[..., 8] + _dirt(found.cells.single[at], truth)
    errors = (outcomes[..., 0] + added[:, None] + added[:, :, None]).clamp(max=WORST_ERROR).log()
    behind = judged[..., 0].detach() - judged[..., 0].detach().amin((1, 2), keepdim=True)
    weights = (0.1 + torch.exp(-behind / _NEAR_THE_BEST)) * (1 - torch.eye(_GRASPS))
    weights /= weights.sum((1, 2), keepdim=True) * len(weights)
    on_cloth = weights * truth[:, None, :, 0] * truth[:, :, None, 0]
    slack = torch.cdist(truth[..., 1:3], truth[..., 1:3]) - judged[..., 1]
    reaches = judged[..., 2:] - outcomes[..., 1:] * batch.scales[:, None, None, None]
    return {
        "lay": (weights * (judged[..., 0] - errors).square()).sum() * 2,
        "span": (on_cloth * slack * (_OVERSHOOT_SHARE - (slack < 0).float())).sum() * 20,
        "reach": (on_cloth * reaches.abs().mean(3)).sum() * 3,
    }


class Objective:
    def __init__(self, network: PlaceNet, episodes: Sequence[Episode], batch: int) -> None:
        examples = [(example, each.table) for each in episodes for example in each.examples]
        sizes = np.array([diameter(example.planes) for example, _ in examples])
        self._network, self._batch = network, batch
        self._examples, self._sizes = [examples[i] for i in sizes.argsort()], np.sort(sizes)

    def _draw(self, rng: np.random.Generator) -> _Batch:
        shares = abs(rng.random() + rng.uniform(-_ALIKE, _ALIKE, self._batch) / 2)
        chosen = ((1 - abs(1 - shares)) * (len(self._examples) - 1)).astype(int)
        scales = rng.uniform(*_SCALES, self._batch)
        side = STRIDE * int(np.ceil(np.quantile(self._sizes[chosen] * scales, 0.8) / STRIDE))
        scales = np.minimum(scales, (side + 4) / self._sizes[chosen])
        examples, tables = zip(*(self._examples[i] for i in chosen), strict=True)
        rows = [
            (*_varied(each, scale, side, rng), each.summary, scale)
            for each, scale in zip(examples, scales, strict=True)
        ]
        parts = (torch.from_numpy(np.array(part, np.float32)) for part in zip(*rows, strict=True))
        return _Batch(tables, *parts)

    def __call__(self, rng: np.random.Generator) -> dict[str, Tensor]:
        found = self._network((batch := self._draw(rng)).planes)
        with torch.autocast("cpu", enabled=False):
            return _cell_losses(found, batch) | _lay_losses(self._network, found, batch)
