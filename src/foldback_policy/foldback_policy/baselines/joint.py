"""The paper's backbone: one stream of tokens for both arms, in the robot's frame, no offsets."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from foldback_core.errors import bad_input
from foldback_core.types import Actions, Array, Hands, Observation
from foldback_learn.pointnet import PointNet
from foldback_policy.baselines.joint_tokenizer import JointTokenizer, scaled
from foldback_policy.network.basics import MASK
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.step.model import BoxFramed, StepPolicyInfo
from foldback_policy.network.step.quantizer import CODE_SIZE
from foldback_policy.network.step.transformer import EMBEDDING_STD, StepArchitecture

POINTS = 256
_MIDDLE, _CLOUD_UNIT = (0.68, 0.0, -0.13), 0.1


class JointInfo(StepPolicyInfo):
    FILE = "joint.json"


class JointTransformer(nn.Module):
    """Every token attends to the others, and to one for the cloud and one for the hands."""

    def __init__(self, shape: StepArchitecture) -> None:
        super().__init__()
        width = shape.width
        self.cloud, self.hands = PointNet(3, width), nn.Linear(16, width)
        self.embed = nn.Linear(CODE_SIZE + 1, width)
        self.places = nn.Parameter(EMBEDDING_STD * torch.randn(2, shape.max_tokens, width))
        layer = nn.TransformerEncoderLayer(
            width, shape.heads, 3 * width, 0, "gelu", batch_first=True, norm_first=True
        )
        self.blocks = nn.TransformerEncoder(layer, shape.layers, nn.LayerNorm(width), False)
        self.query = nn.Linear(width, width // 2)
        self.keys = nn.Sequential(
            nn.Linear(CODE_SIZE, width), nn.GELU(), nn.Linear(width, width // 2)
        )
        self.length = nn.Linear(width, shape.max_tokens + 1)

    def perceive(self, cloud: Tensor, hands: Tensor) -> Tensor:
        """(B, 2, width) from (B, POINTS, 3) garment points and (B, 2, 8) hands, in `base`."""
        shape = self.cloud((cloud - cloud.new_tensor(_MIDDLE)) / _CLOUD_UNIT)
        return torch.stack([shape, self.hands(scaled(hands).flatten(1))], dim=1)

    def logits(self, hidden: Tensor, codebook: Tensor) -> Tensor:
        """(..., codes). They come from the code vectors, so that like codes are learned at once."""
        return self.query(hidden) @ self.keys(codebook / codebook.std()).T

    def forward(
        self, tokens: Tensor, lengths: Tensor, encoding: Tensor, codebook: Tensor
    ) -> Tensor:
        """(B, N, width), for `logits`, from (B, N) tokens of which some are `MASK`."""
        masked = (tokens == MASK)[..., None]
        index = torch.arange(tokens.shape[1], device=tokens.device)
        left = lengths[:, None] - 1 - index
        x = self.embed(torch.cat([codebook[tokens] / codebook.std() * ~masked, masked], dim=2))
        x = x + self.places[0, index] + self.places[1, left.clamp(min=0)] + encoding[:, :1]
        x = torch.cat([encoding.expand(len(x), -1, -1), x], dim=1)
        return self.blocks(x, src_key_padding_mask=nn.functional.pad(left < 0, (2, 0)))[:, 2:]


class JointPolicy(BoxFramed):
    INFO = JointInfo
    STREAMS: ClassVar[int] = 1

    def __init__(self, info: JointInfo) -> None:
        super().__init__()
        self.info = info
        self.tokenizer = JointTokenizer(info.architecture.codes)
        self.transformer = JointTransformer(info.architecture)

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> "_Conditioned":
        return _Conditioned(self, np.resize(observation.garment_points, (POINTS, 3)), hands)


class _Conditioned:
    """A `TokenModel`."""

    def __init__(self, policy: JointPolicy, cloud: Array, hands: Hands) -> None:
        self._tokenizer, self._net = policy.tokenizer, policy.transformer
        self._encoding = self._net.perceive(
            *(self._tensor(p)[None].float() for p in (cloud, hands))
        )

    def _tensor(self, values: Array) -> Tensor:
        return torch.tensor(values, device=self._tokenizer.codebook.device)

    @property
    def code_places(self) -> Array:
        raise bad_input("a joint token has no place of its own: turn ranked off")

    def lengths(self) -> list[int]:
        return [max(1, int(self._net.length(self._encoding[:, 0]).argmax()))]

    def leading(self, count: int) -> Array:
        return np.ones(count, bool)

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        lengths = self._tensor(np.full(len(tokens), tokens.shape[2]))
        codebook = self._tokenizer.codebook
        hidden = self._net(self._tensor(tokens[:, 0]), lengths, self._encoding, codebook)
        logits = self._net.logits(hidden[self._tensor(where[:, 0])], codebook)
        return logits.log_softmax(-1).cpu().numpy()

    def parallel_odds(self, tokens: Array, where: Array, rng: np.random.Generator) -> Array:
        return self.log_probabilities(tokens, where)

    def decode(self, tokens: Array) -> list[Actions]:
        return list(self._tokenizer.decode(self._tensor(tokens[:, 0])).double().cpu().numpy())

    def encode(self, actions: Actions) -> Array:
        return self._tokenizer.encode(self._tensor(actions)[None].float()).cpu().numpy()
