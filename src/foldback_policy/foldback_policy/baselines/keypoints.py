"""SKIL's semantic keypoints: the pixels most like each of some reference features."""

from functools import cache

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor, nn
from torch.nn import functional

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.extras import require
from foldback_core.types import Array, Observation
from foldback_learn.model_files import best_device

VISION_MODEL = "facebook/dinov2-small"
KEYPOINTS = 24
_FEATURES = 384
_SIDE, _PATCH = 196, 14
_GRID = _SIDE // _PATCH
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def _vision_model(name: str) -> nn.Module:
    transformers = require("transformers", "baselines")
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.Dinov2Model.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise FoldBackError(
            ErrorCode.BAD_MODEL, f"cannot load the vision model {name}: {cause}"
        ) from None
    return model.to(best_device()).eval().requires_grad_(False)


class Keypoints(nn.Module):
    references: Tensor

    def __init__(self, vision_model: str) -> None:
        super().__init__()
        self._name = vision_model
        self.register_buffer("references", torch.zeros(KEYPOINTS, _FEATURES))

    def _close_up(self, observation: Observation) -> Tensor:
        if observation.close_up is None:
            raise bad_input("SKIL needs images: make its data with `foldback demos --images`")
        return torch.tensor(observation.close_up, dtype=torch.float, device=self.references.device)

    def _patches(self, close_up: Tensor) -> Tensor:
        """(_GRID, _GRID, _FEATURES)"""
        mean, spread = map(close_up.new_tensor, (_IMAGENET_MEAN, _IMAGENET_SPREAD))
        image = ((close_up[..., 3:] - mean) / spread).movedim(2, 0)[None]
        tokens = _vision_model(self._name)(functional.interpolate(image, _SIDE, mode="bilinear"))
        return tokens.last_hidden_state[0, 1:].view(_GRID, _GRID, -1)

    def _on_garment(self, values: Tensor, close_up: Tensor) -> Tensor:
        """(N, C) the (_GRID, _GRID, C) values of the patches, at each pixel of the garment."""
        dense = functional.interpolate(values.movedim(2, 0)[None], len(close_up), mode="bicubic")
        return dense[0].movedim(0, 2)[close_up[..., 0].isfinite()]

    def choose(self, observation: Observation, seed: int) -> None:
        """Cluster the garment's features in one image into the references."""
        close_up = self._close_up(observation)
        features = self._on_garment(functional.normalize(self._patches(close_up), dim=2), close_up)
        centres, _ = kmeans2(features.cpu().numpy(), KEYPOINTS, minit="points", seed=seed)
        self.references.copy_(functional.normalize(torch.tensor(centres), dim=1))

    def find(self, observation: Observation) -> tuple[Array, Array]:
        """(KEYPOINTS, 3) positions in `base`, and each one's similarity to every reference."""
        close_up = self._close_up(observation)
        positions = close_up[close_up[..., 0].isfinite()][:, :3]
        if not len(positions):
            return np.zeros((KEYPOINTS, 3)), np.zeros((KEYPOINTS, KEYPOINTS))
        likeness = functional.normalize(self._patches(close_up), dim=2) @ self.references.T
        likeness = self._on_garment(likeness, close_up)
        best = likeness.argmax(dim=0)
        return positions[best].cpu().numpy(), likeness[best].cpu().numpy()
