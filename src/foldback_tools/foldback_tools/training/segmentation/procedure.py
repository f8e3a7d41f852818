"""The network in torch, and its training."""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from foldback_camera.segmentation.features import CHANNELS, features
from foldback_camera.segmentation.network import WIDTHS
from foldback_core.types import Array
from foldback_learn.model_files import best_device
from foldback_learn.training import Schedule, fit
from foldback_tools.training.segmentation.views import draw_view

_SIDE = 128
_CROPS = (64, 80, 96, 128)
_LEVELS = 32
"""Features are kept as bytes, with so many steps to a unit."""
_TRUTH, _KNOWN = CHANNELS, CHANNELS + 1


class _Window(nn.Linear):
    """A convolution whose weights are a matrix, as Muon and `cloth_logits` take them."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(size * size * inputs, outputs)
        self._size = size

    def forward(self, image: Tensor) -> Tensor:
        kernel = self.weight.view(len(self.weight), self._size, self._size, -1).permute(0, 3, 1, 2)
        stride, padding = (2, 0) if self._size == 2 else (1, self._size // 2)
        return functional.conv2d(image, kernel, self.bias, stride, padding)


class UNet(nn.Module):
    """The same function as `cloth_logits`, over a batch."""

    def __init__(self) -> None:
        super().__init__()
        before, after = (CHANNELS, *WIDTHS[:-1]), (4, *WIDTHS[:-1])
        self.down = nn.ModuleList(_Window(a, b, 2) for a, b in zip(before, WIDTHS, strict=True))
        self.encode = nn.ModuleList(_Window(width, width, 3) for width in WIDTHS[1:])
        self.decode = nn.ModuleList(_Window(width, width, 3) for width in WIDTHS)
        self.up = nn.ModuleList(_Window(a, b, 1) for a, b in zip(WIDTHS, after, strict=True))

    def forward(self, image: Tensor) -> Tensor:
        skips = [self.down[0](image).relu_()]
        for level, encode in enumerate(self.encode, 1):
            image = self.down[level](skips[-1]).relu_()
            skips.append(image + encode(image).relu_())
        image = skips.pop()
        for level in reversed(range(len(WIDTHS))):
            image = self.up[level](image + self.decode[level](image).relu_())
            if level:
                image = skips.pop() + functional.interpolate(image, scale_factor=2)
        return functional.pixel_shuffle(image, 2)[:, 0]


def draw_examples(seeds: range) -> Array:
    """(N, H, W, C) bytes: features, the truth, and whether the view covers the cell."""
    examples = np.zeros((len(seeds), _SIDE, _SIDE, CHANNELS + 2), np.int8)
    for example, seed in zip(examples, tqdm(seeds, "views", mininterval=2), strict=True):
        view, truth = draw_view(seed)
        planes = np.concatenate([features(view), [truth, np.ones_like(truth)]])[:, :_SIDE, :_SIDE]
        levels = np.rint(_LEVELS * planes).clip(-127, 127).transpose(1, 2, 0)
        example[: len(levels), : levels.shape[1]] = levels
    return examples


def _batch(examples: Array, size: int, rng: np.random.Generator) -> Tensor:
    """(B, C, H, W) crops, flipped and with their tints turned. Smaller crops are more."""
    shape, crops = rng.choice(_CROPS, 2), []
    for index in rng.integers(
        len(examples), size=round(size * np.mean(_CROPS) ** 2 / shape.prod())
    ):
        example = np.rot90(examples[index], int(rng.integers(4)))[:: rng.choice([-1, 1])]
        top, left = rng.integers(_SIDE + 1 - shape)
        crops.append(example[top : top + shape[0], left : left + shape[1]])
    batch = torch.from_numpy(np.array(crops)).to(best_device()).float().div_(_LEVELS)
    turns = torch.polar(torch.ones(len(batch)), 2 * torch.pi * torch.rand(len(batch)))
    tints = torch.view_as_complex(batch[..., :2])
    tints.copy_(
        (tints.conj() if rng.random() < 0.5 else tints) * turns.to(batch.device)[:, None, None]
    )
    return batch.permute(0, 3, 1, 2)


def train_segmentation(examples: Array, schedule: Schedule, work: Path) -> Path:
    """The file of weights, in the folder `work`. It resumes after a kill."""
    torch.manual_seed(0)
    network = UNet()

    def losses(rng: np.random.Generator) -> dict[str, Tensor]:
        batch = _batch(examples, schedule.batch, rng)
        inputs = batch[:, :CHANNELS].contiguous(memory_format=torch.channels_last)
        logits, truth, known = network(inputs).float(), batch[:, _TRUTH], batch[:, _KNOWN]
        return {"cells": functional.binary_cross_entropy_with_logits(logits, truth, known)}

    work.mkdir(parents=True, exist_ok=True)
    fit(network, losses, schedule, work / "checkpoint.safetensors", seed=0)
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    save_file(weights, path := work / "segmentation.safetensors")
    return path
