"""The training loop: shows progress, and resumes after a kill exactly where it last saved."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from tqdm import tqdm

from foldback_core.settings import Settings
from foldback_core.types import Array
from foldback_learn.distributed import averaging_gradients, rank, share_buffers
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import best_device
from foldback_learn.muon import Muon

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
"""Draws a batch and returns its named losses, which are summed."""

Optimizers = dict[str, torch.optim.Optimizer]

_MUON_WIDTH = 24
_SAVE_SECONDS = 20
_WARM_UP_SHARE, _ADAM_BETAS, _MOST_GRADIENT_NORM = 0.03, (0.9, 0.98), 1.0
_CURVE_POINTS, _LEAST_CURVE_STEPS, _HELD_OUT_BATCHES = 20, 25, 3
_SMOOTHING = 0.05
"""The newest step's share in the running average of a loss."""


class Schedule(Settings):
    """AdamW, with a short warm-up and cosine decay."""

    steps: int = Field(ge=1)
    batch: int = Field(ge=1)
    learning_rate: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0.02, ge=0)
    muon: bool = Field(False, description="Train the wide linear layers with Muon instead")

    def rate_at(self, step: int) -> float:
        warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * self.steps))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def _optimizers(module: nn.Module, schedule: Schedule) -> Optimizers:
    layers = (layer for layer in module.modules() if isinstance(layer, nn.Linear) and schedule.muon)
    wide = dict.fromkeys(each.weight for each in layers if min(each.weight.shape) >= _MUON_WIDTH)
    others = [each for each in module.parameters() if each not in wide]
    decay = schedule.weight_decay
    adam = torch.optim.AdamW(others, betas=_ADAM_BETAS, weight_decay=decay, fused=True)
    if not wide:
        return {"optimizer": adam}
    return {"optimizer": adam, "muon": Muon(list(wide), decay, _fast_bfloat16(best_device()))}


def _save(path: Path, module: nn.Module, optimizers: Optimizers, step: int, curve: Array) -> None:
    tensors = {f"model/{name}": value for name, value in module.state_dict().items()}
    for owner, optimizer in optimizers.items():
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{owner}/{index}/{name}": value for name, value in state.items()}
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    write_arrays(path, arrays | {"step": np.array(step), "curve": curve})


def _restore(path: Path, module: nn.Module, optimizers: Optimizers) -> tuple[int, Array]:
    arrays = read_arrays(path, "checkpoint")
    step, curve = int(arrays.pop("step")), arrays.pop("curve")
    weights, states = {}, {owner: each.state_dict() for owner, each in optimizers.items()}
    for key, value in arrays.items():
        owner, *index, name = key.split("/")
        if owner == "model":
            weights[name] = torch.tensor(value)
        else:
            states[owner]["state"].setdefault(int(index[0]), {})[name] = torch.tensor(value)
    module.load_state_dict(weights)
    for owner, optimizer in optimizers.items():
        optimizer.load_state_dict(states[owner])
    return step, curve


def _fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


class _Objective(nn.Module):
    """The losses of one seeded batch, as a module whose gradients can be averaged."""

    def __init__(self, module: nn.Module, losses: Losses) -> None:
        super().__init__()
        self.module, self._losses = module, losses

    def forward(self, *seeds: int) -> dict[str, Tensor]:
        rng, device = np.random.default_rng(seeds), best_device()
        torch.manual_seed(int(rng.integers(2**62)))
        with torch.autocast(device.type, torch.bfloat16, _fast_bfloat16(device)):
            return {name: loss.float() for name, loss in self._losses(rng).items()}


def _held_out_loss(module: nn.Module, losses: Losses | None) -> float:
    """On the same batches every time."""
    if losses is None:
        return math.nan
    objective = _Objective(module, losses).eval()
    totals = [
        sum(x.item() for x in objective(batch).values()) for batch in range(_HELD_OUT_BATCHES)
    ]
    module.train()
    return float(np.mean(totals))


def fit(
    module: nn.Module,
    losses: Losses,
    schedule: Schedule,
    checkpoint: Path,
    seed: int,
    held_out: Losses | None = None,
) -> Array:
    """Train `module`, going on from `checkpoint` if that exists.

    Returns its curve: rows of step, recent loss and held-out loss. Under `torchrun`, every process
    draws a batch of its own.
    """
    module.to(best_device()).train()
    optimizers = _optimizers(module, schedule)
    fresh = 0, np.zeros((0, 3))
    first, curve = _restore(checkpoint, module, optimizers) if checkpoint.exists() else fresh
    objective = averaging_gradients(_Objective(module, losses))
    averages: dict[str, float] = {}
    saved, leading = time.monotonic(), rank() == 0
    steps = range(first, schedule.steps)
    between_points = max(schedule.steps // _CURVE_POINTS, _LEAST_CURVE_STEPS)
    bar = tqdm(
        steps, checkpoint.stem, schedule.steps, initial=first, mininterval=2, disable=not leading
    )
    for step in bar:
        parts = objective(seed, step, rank())
        module.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(module.parameters(), _MOST_GRADIENT_NORM, foreach=True)
        for optimizer in optimizers.values():
            optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
            optimizer.step()
        for name, part in parts.items():
            before = averages.get(name, part.item())
            averages[name] = before + _SMOOTHING * (part.item() - before)
        bar.set_postfix(averages, refresh=False)
        last = step + 1 == schedule.steps
        if leading and (last or (step + 1) % between_points == 0):
            point = step + 1, sum(averages.values()), _held_out_loss(module, held_out)
            curve = np.vstack([curve, point])
        if leading and (last or time.monotonic() - saved > _SAVE_SECONDS):
            _save(checkpoint, module, optimizers, step + 1, curve)
            saved = time.monotonic()
    share_buffers(module.eval())
    return curve
