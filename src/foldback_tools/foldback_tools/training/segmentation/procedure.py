"""Training the segmenter. Every step goes on where it was stopped."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from foldback_camera.segmentation.network import CLOTH, OTHER, PLANES, Segmenter, SegmenterInfo
from foldback_core.formats.files import write_atomically
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule, fit
from foldback_tools.training.segmentation.frames import episode_frames
from foldback_tools.trials.workers import run_all

CREDIT = (
    "Photographs of the Clothing data set, by its contributors, collected by Alexey Grigorev, "
    "CC0. Their masks are model-labelled, by SAM 2.1"
)
FIRST_SEED = 3_000_000
_FRAMES_PER_EPISODE = 96
_EDGE_WEIGHT = 3.0
_SMALLEST_PART = 100
"""Cells. It keeps the overlap of a frame with next to no cloth from being all or nothing."""
_SHADOW_SHARE = 0.25
_FLIPS = ((), (1,), (2,), (1, 2))


def _write_frames(photos: Path, folder: Path, seed: int) -> None:
    np.save(data := io.BytesIO(), episode_frames(photos, _FRAMES_PER_EPISODE, seed))
    write_atomically(folder / f"{seed}.npy", data.getvalue())


def draw_frames(photos: Path, folder: Path, episodes: int, workers: int | None = None) -> None:
    """Fill `folder` with a file of frames for each episode, of about 40 MB."""
    seeds = range(FIRST_SEED, FIRST_SEED + episodes)
    missing = [seed for seed in seeds if not (folder / f"{seed}.npy").exists()]
    written = run_all(partial(_write_frames, photos, folder), missing, workers)
    for _ in tqdm(written, "episodes", len(missing), mininterval=10):
        pass


def _shadows(count: int, shape: Sequence[int], device: torch.device) -> Tensor:
    """(count, H, W, 1) the light that is left. Some frames get a shadow in a garment's shape."""
    middles, halves = torch.rand(2, count, 2, 1, device=device)
    rows, columns = (
        (torch.linspace(0, 1, side, device=device) - 0.25 - middles[:, axis] / 2).abs()
        < 0.05 + halves[:, axis] / 4
        for axis, side in enumerate(shape)
    )
    chance, depth = torch.rand(2, count, 1, 1, device=device)
    shaded = rows[:, :, None] & columns[:, None] & (chance < _SHADOW_SHARE)
    return (1 - shaded * (0.1 + 0.35 * depth))[..., None]


def _recolored(colors: Tensor) -> Tensor:
    """(B, H, W, 3) bytes in other light, with other contrast, and often with other hues."""

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.rand(len(colors), 1, 1, channels, device=colors.device) * (high - low) + low

    values = colors / 255 * _shadows(len(colors), colors.shape[1:3], colors.device)
    values = values ** uniform(-0.35, 0.35).exp()
    grey = values.mean(3, keepdim=True)
    values = grey + uniform(0.4, 1.3) * (values - grey)
    values = torch.where(uniform(0, 1) < 0.3, values.flip(3), values)
    values = torch.where(uniform(0, 1) < 0.2, values.roll(1, 3), values)
    return (255 * values * uniform(0.7, 1.25) * uniform(0.9, 1.1, 3)).clamp(0, 255).byte()


def _batch(episodes: list[Tensor], size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    chosen = (episodes[index] for index in rng.integers(len(episodes), size=size))
    quarters = torch.stack([episode[rng.integers(len(episode))] for episode in chosen]).chunk(4)
    frames = torch.cat([part.flip(axes) for part, axes in zip(quarters, _FLIPS, strict=False)])
    planes = torch.cat([_recolored(frames[..., :3]), frames[..., 3:PLANES]], 3)
    return planes, frames[..., PLANES].long()


def _losses(
    network: Segmenter, episodes: list[Tensor], size: int, rng: np.random.Generator
) -> dict[str, Tensor]:
    """The cross entropy, which counts more at edges, and each frame's overlaps with the truth."""
    planes, labels = _batch(episodes, size, rng)
    logits, levels = network(planes).float(), labels[:, None].float()
    edges = functional.max_pool2d(levels, 5, 1, 2) != -functional.max_pool2d(-levels, 5, 1, 2)
    entropy = functional.cross_entropy(logits, labels, reduction="none")
    losses = {"entropy": (entropy * (1 + _EDGE_WEIGHT * edges[:, 0])).mean()}
    shares, shown = logits.softmax(1), planes[..., -1] == 0
    for name, label, weight in (("cloth", CLOTH, 0.5), ("other", OTHER, 0.25)):
        found, true = shares[:, label] * shown, (labels == label) & shown
        both = (found * true).sum((1, 2))
        either = found.sum((1, 2)) + true.sum((1, 2)) - both
        losses[name] = weight * ((either - both) / (either + _SMALLEST_PART)).mean()
    return losses


def train_segmenter(frames: Path, schedule: Schedule, out: Path) -> None:
    """From the files of `draw_frames`. The checkpoint is kept in `out`."""
    files = sorted(frames.glob("*.npy"))
    episodes = [torch.from_numpy(np.load(file, "c")).to(best_device()) for file in files]
    torch.manual_seed(0)
    network = Segmenter().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    losses = partial(_losses, network, episodes, schedule.batch)
    fit(network, losses, schedule, out / "segmenter.checkpoint", seed=0)
    counts = {"frames": sum(map(len, episodes)), "steps": schedule.steps, "batch": schedule.batch}
    save_model(out, SegmenterInfo(provenance={**counts, "credit": CREDIT}), network)
