"""A small network that gives each cell of a garment's picture its place on the flat garment.

Convolutions read the cloth's relief, and a transformer over the patches that hold cloth works out
which part of the garment each one is.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldback_garments.places.place_map import PITCH

STRIDE = 8
"""A picture's side must be a multiple of this."""
SHAPE_CELLS = 29
SHAPE_PITCH = 0.04
"""The flat garment is given on a square grid about its middle, with this between its cells, m."""
DEEPEST = 0.1
"""Distances from the garment's edge are told up to this, m."""
_FINE, _MIDDLE, _WIDTH = 24, 48, 128
"""Channels at a half, a quarter and an eighth of the picture's resolution."""
_LAYERS = 6
_HEADS = 4
_FEATURES = 8
_OUTPUTS = 10
_PAIR_WIDTH = 64
_USUAL_LOG = -3.0
"""Of a disorder in metres."""
_HEIGHT_UNIT = 0.006
_PLACE_UNIT = 0.3
_WAVES = (2.0, 4.5, 10.0, 22.0)
"""Of the patches' positions, in radians a metre."""


class Cells(NamedTuple):
    """What is said of each cell: (B, S, S), or (B, S, S, 2). Lengths are in metres."""

    places: Tensor
    sure: Tensor
    single: Tensor
    cloth: Tensor
    """The logits of the place being right, of a pinch taking one layer, and of cloth at all."""
    heights: Tensor
    depths: Tensor
    """How far each place is inside the flat garment's edge."""
    promise: Tensor
    """The logarithm of the least disorder that a lay by this cell could leave."""
    mends: Tensor
    """The logit of the share of the disorder that moving it to its place would mend."""


class Prediction(NamedTuple):
    cells: Cells
    shape: Tensor
    """(B, SHAPE_CELLS, SHAPE_CELLS) the depths on a grid of places. They are negative outside."""
    disorder: Tensor
    """(B,) the logarithm of how far the garment is from flat."""
    features: tuple[Tensor, ...]
    """(B, C, s, s) images at each resolution, from which lays are judged."""


def _features(planes: Tensor) -> Tensor:
    mask, heights, colors = planes.permute(0, 3, 1, 2).split([1, 1, 3], 1)
    shown = (planes != 0).any(3)[:, None]
    usual = (colors * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1)
    shades = torch.log((colors + 0.05) / (usual + 0.05)) * shown
    faint = 8 * shades.mean(1, keepdim=True)
    padded = functional.pad(heights, (1, 1, 1, 1))
    rows = padded[:, :, 2:, 1:-1] + padded[:, :, :-2, 1:-1]
    relief = heights - (rows + padded[:, :, 1:-1, 2:] + padded[:, :, 1:-1, :-2]) / 4
    channels = (
        2 * mask,
        torch.asinh(heights / _HEIGHT_UNIT),
        heights * 20,
        torch.tanh(relief * 300),
        torch.tanh(2 * shades),
        2 * faint / (1 + faint.abs()),
    )
    return torch.cat(channels, 1).contiguous(memory_format=torch.channels_last)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        return image + self.convolution(functional.relu(image))


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.attend = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.merge = nn.Linear(_WIDTH, _WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 3 * _WIDTH),
            nn.ReLU(),
            nn.Linear(3 * _WIDTH, _WIDTH),
        )

    def forward(self, tokens: Tensor, biases: Tensor) -> Tensor:
        parts = self.attend(self.norm(tokens)).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Torch's fused attention is several times slower to train on a CPU.
        scores = (parts[0] * parts.shape[-1] ** -0.5) @ parts[1].transpose(2, 3)
        heard = (scores + biases).softmax(3) @ parts[2]
        tokens = tokens + self.merge(heard.transpose(1, 2).flatten(2))
        return tokens + self.think(tokens)


class _LayJudge(nn.Module):
    """Judges pairs of cells directly. A place that is in doubt is a blur of several places, and
    what is worked out from two such blurs is right for none of them."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Sequential(
            nn.Linear(_OUTPUTS + _FINE + _MIDDLE + 2 * _WIDTH, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, 2 * _PAIR_WIDTH),
        )
        self.compare = nn.Linear(_PAIR_WIDTH + 4, _PAIR_WIDTH)
        self.conclude = nn.Sequential(
            nn.ReLU(), nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH), nn.ReLU(), nn.Linear(_PAIR_WIDTH, 4)
        )

    def forward(self, found: Prediction, rows: Tensor, columns: Tensor) -> Tensor:
        """(B, K, K, 4) the fields of `Lays` for (B, K) cells, with the error as its logarithm."""
        each, side = torch.arange(len(rows))[:, None], found.features[0].shape[2]
        parts = [
            image[each, :, rows * image.shape[2] // side, columns * image.shape[2] // side].float()
            for image in found.features
        ]
        own, shared = self.describe(torch.cat(parts, 2)).chunk(2, 2)
        places = found.cells.places[each, rows, columns].detach()
        ways = (places[:, None] - places[:, :, None]).abs()
        cells = torch.stack([rows, columns], 2) * PITCH
        flat, apart = (torch.cdist(points, points)[..., None] for points in (places, cells))
        lengths = (torch.cat([ways, flat, apart], 3) / _PLACE_UNIT).to(own.dtype)
        pairs = self.compare(torch.cat([shared[:, None] * shared[:, :, None], lengths], 3))
        judged = self.conclude(pairs + own[:, None] + own[:, :, None]).float()
        errors, spans, reaches = judged.split([1, 1, 2], 3)
        spans = torch.maximum(flat, apart) + spans * _PLACE_UNIT / 3
        return torch.cat([errors + _USUAL_LOG, spans, (reaches + 1) * _PLACE_UNIT], 3)


class PlaceNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Conv2d(_FEATURES, _FINE, 4, 2, 1)
        self.middle = nn.Sequential(nn.ReLU(), nn.Conv2d(_FINE, _MIDDLE, 4, 2, 1), _Block(_MIDDLE))
        self.embed = nn.Linear(16 * _MIDDLE + 4 * len(_WAVES), _WIDTH)
        self.locate = nn.Linear(4 * len(_WAVES), _WIDTH)
        self.whole = nn.Parameter(torch.zeros(1, 1, _WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.spread = nn.Linear(_WIDTH, 4 * _MIDDLE)
        self.mix_middle, self.up_middle = _Block(_MIDDLE), nn.Conv2d(_MIDDLE, 4 * _FINE, 1)
        self.mix_fine, self.up_fine = _Block(_FINE), nn.Conv2d(_FINE, 4 * _OUTPUTS, 1)
        self.judge = _LayJudge()
        self.summary = nn.Sequential(
            nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, SHAPE_CELLS**2 + 1)
        )

    def forward(self, planes: Tensor) -> Prediction:
        """Of (B, S, S, PLANES) pictures."""
        fine = self.fine(_features(planes))
        middle = self.middle(fine)
        whole, tokens, patches = self._think(middle, planes[..., 0])
        middle = self.mix_middle(middle + functional.pixel_shuffle(patches, 2))
        fine = self.mix_fine(fine + functional.pixel_shuffle(self.up_middle(middle), 2))
        outputs = functional.pixel_shuffle(self.up_fine(fine), 2)
        values = outputs.permute(0, 2, 3, 1).float()
        sure, cloth, heights, depths, promise, mends = values[..., 4:].unbind(3)
        cells = Cells(
            values[..., :2] * _PLACE_UNIT,
            sure,
            values[..., 2:4],
            cloth + 6 * planes[..., 0] - 3,
            planes[..., 1] + heights * _HEIGHT_UNIT,
            depths * DEEPEST / 2,
            promise + _USUAL_LOG,
            2 * mends - 5,
        )
        summary = self.summary(whole).float()
        shape = summary[:, 1:].unflatten(1, (SHAPE_CELLS, SHAPE_CELLS)) * DEEPEST
        features = outputs, fine, middle, tokens, whole[..., None, None]
        return Prediction(cells, shape, summary[:, 0] + _USUAL_LOG, features)

    def _think(self, image: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The garment's token, an image of the patches' tokens, and that image spread to be finer.

        Patches without cloth are skipped.
        """
        count, side = len(image), mask.shape[1] // STRIDE
        filled = functional.max_pool2d(mask[:, None], STRIDE).flatten(1) > 0
        filled, order = filled.float().topk(max(int(filled.sum(1).max()), 1))
        rows = torch.arange(count)[:, None]
        places = (torch.stack([order // side, order % side], 2) - (side - 1) / 2) * STRIDE * PITCH
        angles = (places[..., None] * places.new_tensor(_WAVES)).flatten(2)
        waves = torch.cat([angles.sin(), angles.cos()], 2)
        padded = functional.pad(functional.relu(image), (1, 1, 1, 1)).permute(0, 2, 3, 1)
        reach = torch.arange(4)
        down, across = (2 * each[..., None] + reach for each in (order // side, order % side))
        windows = padded[rows[..., None, None], down[..., None], across[..., None, :]].flatten(2)
        tokens = self.embed(torch.cat([windows, waves.to(windows.dtype)], 2)) + self.locate(waves)
        tokens = torch.cat([self.whole.expand(count, 1, -1), tokens], 1)
        # Each head prefers patches within its own distance, which a turn of the picture keeps.
        nearness = (
            torch.cdist(places, places)[:, None]
            * places.new_tensor((0, -3, -8, -20))[:, None, None]
        )
        biases = functional.pad(nearness + 1e4 * (filled[:, None, None] - 1), (1, 0, 1, 0))
        biases[:, :, 0, 1:] = 1e4 * (filled[:, None] - 1)
        biases = biases.to(image.dtype)
        for layer in self.layers:
            tokens = layer(tokens, biases)
        tokens = self.norm(tokens)

        def as_image(values: Tensor) -> Tensor:
            patches = values.new_zeros(count, side * side, values.shape[2])
            patches[rows, order] = values * filled[..., None].to(values.dtype)
            return patches.unflatten(1, (side, side)).permute(0, 3, 1, 2)

        return tokens[:, 0], as_image(tokens[:, 1:]), as_image(self.spread(tokens[:, 1:]))
