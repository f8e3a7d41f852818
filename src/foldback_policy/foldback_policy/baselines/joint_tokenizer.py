"""The paper's VQ-VAE: convolutions over both arms' 16 numbers a step, in the robot's frame."""

import torch
from torch import Tensor, nn

from foldback_core.types import GRIPPER, QUATERNION
from foldback_policy.network.frame import NEAR_TABLE
from foldback_policy.network.step.quantizer import CODE_SIZE, Quantizer, reconstruction

_MIDDLE = torch.tensor([0.65, 0, -0.05, 0, 0, 0, 0, 0])
_UNITS = torch.tensor([0.1, 0.1, 0.1, 0.5, 0.5, 0.5, 0.5, 1])
_WIDTH = 64
_LOW_CARE = 30.0
"""As in ours, the codes are spent on the hands near the table, where they pick and place."""


def scaled(actions: Tensor) -> Tensor:
    """(..., 8) hands as numbers of about unit size, with one sign for each quaternion."""
    hands = (actions - _MIDDLE.to(actions)) / _UNITS.to(actions)
    # A hand that points downward has a quaternion with a large y.
    hands[..., QUATERNION] *= torch.where(hands[..., 4:5] < 0, -1, 1)
    return hands


class _Dilated(nn.Sequential):
    def __init__(self, dilation: int) -> None:
        wide = nn.Conv1d(_WIDTH, _WIDTH, 3, padding=dilation, dilation=dilation)
        super().__init__(nn.GELU(), wide, nn.GELU(), nn.Conv1d(_WIDTH, _WIDTH, 1))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def _network(inputs: int, outputs: int, resize: type[nn.Conv1d | nn.ConvTranspose1d]) -> nn.Module:
    stages = (
        nn.Sequential(resize(_WIDTH, _WIDTH, 4, 2, 1), _Dilated(1), _Dilated(3)) for _ in range(2)
    )
    return nn.Sequential(nn.Conv1d(inputs, _WIDTH, 1), *stages, nn.Conv1d(_WIDTH, outputs, 1))


class JointTokenizer(Quantizer):
    def __init__(self, codes: int) -> None:
        super().__init__(codes)
        self.encoder = _network(16, CODE_SIZE, nn.Conv1d)
        self.decoder = _network(CODE_SIZE, 16, nn.ConvTranspose1d)

    def _latents(self, actions: Tensor) -> Tensor:
        return self.encoder(scaled(actions).flatten(2).mT).mT

    def _decoded(self, latents: Tensor) -> Tensor:
        return self.decoder(latents.mT).mT.unflatten(2, (2, 8))

    def encode(self, actions: Tensor) -> Tensor:
        """(B, T, 2, 8) to (B, T / 4) tokens."""
        with torch.autocast(actions.device.type, enabled=False):
            return self.nearest(self._latents(actions))

    def decode(self, tokens: Tensor) -> Tensor:
        hands = self._decoded(self.codebook[tokens])
        actions = hands * _UNITS.to(hands) + _MIDDLE.to(hands)
        actions[..., QUATERNION] = nn.functional.normalize(actions[..., QUATERNION], dim=-1)
        actions[..., GRIPPER] = hands[..., GRIPPER] > 0
        return actions

    def losses(self, actions: Tensor) -> dict[str, Tensor]:
        with torch.autocast(actions.device.type, enabled=False):
            latents, commitment = self.quantize(self._latents(actions))
            decoded = self._decoded(latents)
        heights = actions[..., 2:3] - actions[..., 2:3].amin((1, 2), keepdim=True)
        care = torch.where(heights < NEAR_TABLE, _LOW_CARE, 1.0)
        return reconstruction(decoded, scaled(actions), care) | commitment
