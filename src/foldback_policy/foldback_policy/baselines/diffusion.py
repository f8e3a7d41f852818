"""Diffusion policies: DP3 reads the garment's cloud, and SKIL its semantic keypoints."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from foldback_core.extras import require
from foldback_core.settings import Settings
from foldback_core.types import Array, Observation
from foldback_policy.baselines.chunks import CHANNELS, HORIZON, POSITION_UNITS, STATE
from foldback_policy.baselines.denoiser import Denoiser
from foldback_policy.baselines.keypoints import KEYPOINTS, Keypoints
from foldback_policy.manifests import TrainedInfo
from foldback_policy.network.frame import GarmentFrame

_TRAINING_STEPS, _INFERENCE_STEPS = 100, 10
_SUMMARY = 64


class DiffusionShape(Settings):
    widths: tuple[Annotated[int, Field(ge=8, le=2048, multiple_of=8)], ...] = Field(
        (64, 80, 96), min_length=2, max_length=4
    )
    blocks: int = Field(1, ge=1, le=4)
    points: int = Field(256, ge=1, le=4096, description="Of the garment, for DP3")


class Dp3Info(TrainedInfo):
    FILE = "dp3.json"

    architecture: DiffusionShape
    most_steps: int = Field(ge=1, description="A fold that is still going on then is cut short")


class SkilInfo(Dp3Info):
    FILE = "skil.json"

    vision_model: str = Field(max_length=200, description="A name on Hugging Face, or a folder")


def _normed(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.ReLU()]


class Diffusion(nn.Module):
    """Subclasses say what is seen of an observation, and how that becomes a summary."""

    def __init__(self, info: Dp3Info) -> None:
        super().__init__()
        self.info, shape = info, info.architecture
        self.state = nn.Sequential(
            nn.Linear(STATE, 2 * _SUMMARY), nn.ReLU(), nn.Linear(2 * _SUMMARY, _SUMMARY)
        )
        self.denoiser = Denoiser(CHANNELS, 2 * _SUMMARY, shape.widths, shape.blocks)
        self.scheduler = require("diffusers", "baselines").DDIMScheduler(
            _TRAINING_STEPS,
            beta_schedule="squaredcos_cap_v2",
            prediction_type="sample",
            clip_sample=False,
        )
        self.scheduler.set_timesteps(_INFERENCE_STEPS)

    def see(self, observation: Observation, frame: GarmentFrame) -> Array:
        """(P, C) points, each beginning with its position in the frame."""
        raise NotImplementedError

    def summarize(self, points: Tensor) -> Tensor:
        """(B, P, C) points, their positions scaled, to (B, _SUMMARY)."""
        raise NotImplementedError

    def _condition(self, points: Tensor, states: Tensor) -> Tensor:
        """(B * K, D) from (B, P, C) points and the (B, K, STATE) states that share each."""
        scaled = torch.cat(
            [points[..., :3] / points.new_tensor(POSITION_UNITS), points[..., 3:]], 2
        )
        seen = self.summarize(scaled).float().repeat_interleave(states.shape[1], dim=0)
        with torch.autocast("cpu", enabled=False):
            return torch.cat([seen, self.state(states.flatten(0, 1))], dim=1)

    def errors(self, points: Tensor, states: Tensor, chunks: Tensor) -> Tensor:
        """How far (B, K, HORIZON, CHANNELS) chunks are missed, after noise is added and removed."""
        clean = chunks.flatten(0, 1)
        times = torch.randint(_TRAINING_STEPS, (len(clean),), device=clean.device)
        noisy = self.scheduler.add_noise(clean, torch.randn_like(clean), times)
        condition = self._condition(points, states)
        # Convolutions this small are slower in bfloat16.
        with torch.autocast("cpu", enabled=False):
            return self.denoiser(noisy, times, condition).view_as(chunks) - chunks

    def sample(self, points: Array, state: Array, rng: np.random.Generator) -> Array:
        """One inference: a (HORIZON, CHANNELS) chunk."""
        device = next(self.parameters()).device
        noise = rng.standard_normal((HORIZON, CHANNELS))
        seen, states, chunk = (
            torch.tensor(values[None], dtype=torch.float, device=device)
            for values in (points, state[None], noise)
        )
        with torch.inference_mode():
            condition = self._condition(seen, states)
            for time in self.scheduler.timesteps:
                clean = self.denoiser(chunk, time[None].to(device), condition)
                chunk = self.scheduler.step(clean, time, chunk).prev_sample
        return chunk[0].cpu().numpy()


class Dp3(Diffusion):
    INFO = Dp3Info

    def __init__(self, info: Dp3Info) -> None:
        super().__init__(info)
        self.per_point = nn.Sequential(*_normed(3, 64), *_normed(64, 128), nn.Linear(128, 256))
        self.project = nn.Sequential(nn.Linear(256, _SUMMARY), nn.LayerNorm(_SUMMARY))

    def see(self, observation: Observation, frame: GarmentFrame) -> Array:
        shape = self.info.architecture.points, 3
        return np.resize(frame.to_frame(observation.garment_points), shape)

    def summarize(self, points: Tensor) -> Tensor:
        return self.project(torch.max(self.per_point(points), dim=1).values)


class Skil(Diffusion):
    INFO = SkilInfo

    def __init__(self, info: SkilInfo) -> None:
        super().__init__(info)
        self.keypoints = Keypoints(info.vision_model)
        self.embed = nn.Linear(3 + KEYPOINTS, _SUMMARY)
        layer = nn.TransformerEncoderLayer(
            _SUMMARY, 4, 2 * _SUMMARY, dropout=0, batch_first=True, norm_first=True
        )
        self.fuse = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.norm = nn.LayerNorm(_SUMMARY)

    def see(self, observation: Observation, frame: GarmentFrame) -> Array:
        positions, similarities = self.keypoints.find(observation)
        return np.column_stack([frame.to_frame(positions), similarities])

    def summarize(self, points: Tensor) -> Tensor:
        return self.norm(self.fuse(self.embed(points)).mean(dim=1))
