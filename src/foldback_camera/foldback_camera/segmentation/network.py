"""A small U-Net that labels each cell of a table view as table, cloth or other."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from foldback_camera.segmentation.table_view import TableView
from foldback_core.types import Array
from foldback_learn.manifest import Manifest
from foldback_learn.model_files import best_device, load_weights, reading_model

SHIPPED = Path(__file__).parent / "model"
TABLE, CLOTH, OTHER = range(3)
PLANES = 7
"""Bytes for each cell: red, green, blue, height, the gaps to a colour and to a depth, and robot."""

_WIDTHS = (16, 32, 64, 96, 128)
_BLOCKS = (0, 1, 2, 2, 2)
"""Channels and residual blocks at each level. The first has half the view's resolution."""
_HEIGHT_UNIT = 0.004
"""Heights are kept in proportion up to about this, and as their logarithm beyond, m."""
_STEPS_PER_UNIT = 26
_LEVEL = 100
"""The byte of a height of zero."""
_STEP_WINDOW = 15
"""Cells: longer than the blotches in stereo depth, and shorter than its waves."""
_FAINT_COLOR = 16
_FAINT_STEP = 12
_WIDE_GAP = 4
"""In bytes. Inputs grow in proportion up to about these sizes."""
_FEATURES = 11


class SegmenterInfo(Manifest):
    FILE: ClassVar[str] = "segmenter.json"

    provenance: dict[str, str | int | float] = Field(description="How it was trained")


def planes_of(view: TableView) -> Array:
    """(H, W, PLANES) bytes: all that the network is shown."""
    planes = np.empty((*view.grid.shape, PLANES), np.uint8)
    planes[..., :3] = view.colors
    heights = np.arcsinh(view.heights / np.float32(_HEIGHT_UNIT))
    planes[..., 3] = (_LEVEL + 0.5 + _STEPS_PER_UNIT * heights).clip(0, 255)
    planes[..., 4] = np.minimum(view.color_gaps, 255)
    planes[..., 5] = np.minimum(view.depth_gaps, 255)
    planes[..., 6] = view.hidden
    return planes


def _softened(values: Tensor, unit: float) -> Tensor:
    return 2 * values / (values.abs() + unit)


def _features(planes: Tensor) -> Tensor:
    """(B, _FEATURES, H, W), each within about 2 of zero."""
    colors, heights, gaps, hidden = (
        planes.permute(0, 3, 1, 2).contiguous().float().split([3, 1, 2, 1], 1)
    )
    seen = 1 - _softened(gaps, _WIDE_GAP) / 2
    usual_color = colors[..., ::8, ::8].flatten(2).median(2).values[..., None, None]
    heights = heights - _LEVEL
    around = heights.clamp(-2 * _STEPS_PER_UNIT, 2 * _STEPS_PER_UNIT)[..., ::2, ::2]
    around = functional.avg_pool2d(around, _STEP_WINDOW // 2, 2, _STEP_WINDOW // 4, False, False)
    around = functional.interpolate(around, heights.shape[2:], mode="bilinear")
    channels = (
        (colors / 64 - 2) * seen[:, :1],
        _softened(colors - usual_color, _FAINT_COLOR) * seen[:, :1],
        heights / 64,
        _softened(heights - around, _FAINT_STEP) * seen[:, 1:],
        2 * seen - 1,
        2 * hidden,
    )
    return torch.cat(channels, 1).contiguous(memory_format=torch.channels_last)


class _Convolution(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Block(nn.Module):
    def __init__(self, width: int, layers: int = 2) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(_Convolution(width, width) for _ in range(layers)))

    def forward(self, image: Tensor) -> Tensor:
        return image + self.layers(image)


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(
                _Convolution(inputs, width, 4 if inputs == _FEATURES else 3, stride=2),
                *(_Block(width) for _ in range(blocks)),
            )
            for (inputs, width), blocks in zip(
                pairwise((_FEATURES, *_WIDTHS)), _BLOCKS, strict=True
            )
        )
        self.whole = nn.Conv2d(_WIDTHS[-1], _WIDTHS[-1], 1)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(_WIDTHS))
        self.up = nn.ModuleList(_Block(width, layers=1) for width in _WIDTHS[:-1])
        self.head = nn.Conv2d(_WIDTHS[0], 4 * 3, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """From (B, H, W, PLANES) bytes to (B, 3, H, W) logits."""
        image, skips = _features(planes), []
        for level in self.down:
            skips.append(image := level(image))
        image = skips.pop() + self.whole(image.mean((2, 3), keepdim=True))
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            image = up(skips.pop() + functional.interpolate(narrow(image), scale_factor=2))
        return functional.pixel_shuffle(self.head(image), 2)


@cache
def load_segmenter(folder: Path = SHIPPED) -> Segmenter:
    """Ready to run, with each normalisation folded into its convolution. Raises `BAD_MODEL`."""
    with reading_model(folder):
        load_weights(folder, SegmenterInfo.read(folder), network := Segmenter())
    for layer in [each for each in network.modules() if isinstance(each, _Convolution)]:
        layer[0], layer[1] = fuse_conv_bn_eval(*list(layer)[:2]), nn.Identity()  # type: ignore[arg-type,type-var]
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


@torch.inference_mode()
def logits_of(view: TableView) -> Array:
    """(3, H, W) by the shipped network."""
    planes = torch.from_numpy(planes_of(view)).to(best_device())
    return load_segmenter()(planes[None])[0].contiguous().cpu().numpy()


@torch.inference_mode()
def reconsidered(view: TableView, logits: Array) -> Array:
    """Averaged with those of the view's mirror images, in which a mistake seldom comes again."""
    planes = torch.from_numpy(planes_of(view)).to(best_device())
    for axes in ((0,), (1,), (0, 1)):
        mirrored = load_segmenter()(planes.flip(axes)[None])[0]
        logits = logits + mirrored.flip([axis + 1 for axis in axes]).contiguous().cpu().numpy()
    return logits / 4
