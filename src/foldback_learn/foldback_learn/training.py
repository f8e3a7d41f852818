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
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import best_device

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
"""Draws a batch and returns its named losses, which are summed."""

_SAVE_SECONDS = 20


class Schedule(Settings):
    """AdamW, with a short warm-up and cosine decay."""

    steps: int = Field(ge=1)
    batch: int = Field(ge=1)
    learning_rate: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0.02, ge=0)

    def rate_at(self, step: int) -> float:
        warm_up = min(1.0, (step + 1) / (0.03 * self.steps))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def _save(path: Path, module: nn.Module, optimizer: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"model/{name}": value for name, value in module.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    write_arrays(path, {k: v.cpu().numpy() for k, v in tensors.items()} | {"step": np.array(step)})


def _restore(path: Path, module: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    arrays = read_arrays(path, "checkpoint")
    step = int(arrays.pop("step"))
    weights, state = {}, optimizer.state_dict()
    for key, value in arrays.items():
        owner, *index, name = key.split("/")
        if owner == "model":
            weights[name] = torch.tensor(value)
        else:
            state["state"].setdefault(int(index[0]), {})[name] = torch.tensor(value)
    module.load_state_dict(weights)
    optimizer.load_state_dict(state)
    return step


def _fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def fit(module: nn.Module, losses: Losses, schedule: Schedule, checkpoint: Path, seed: int) -> None:
    """Train `module`, going on from `checkpoint` if that exists."""
    device = best_device()
    module.to(device).train()
    optimizer = torch.optim.AdamW(
        module.parameters(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )
    first = _restore(checkpoint, module, optimizer) if checkpoint.exists() else 0
    averages: dict[str, float] = {}
    saved = time.monotonic()
    steps = range(first, schedule.steps)
    for step in (bar := tqdm(steps, checkpoint.stem, schedule.steps, initial=first, mininterval=2)):
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(int(rng.integers(2**62)))
        with torch.autocast(device.type, torch.bfloat16, _fast_bfloat16(device)):
            parts = losses(rng)
        optimizer.zero_grad()
        torch.stack([part.float() for part in parts.values()]).sum().backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
        optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
        optimizer.step()
        for name, part in parts.items():
            averages[name] = 0.98 * averages.get(name, part.item()) + 0.02 * part.item()
        bar.set_postfix(averages, refresh=False)
        if time.monotonic() - saved > _SAVE_SECONDS or step + 1 == schedule.steps:
            _save(checkpoint, module, optimizer, step + 1)
            saved = time.monotonic()
    module.eval()
