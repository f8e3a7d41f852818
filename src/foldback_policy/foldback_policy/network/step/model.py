"""A trained step policy, of model format 1, and its answers about one observation."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from foldback_core.types import GRIPPER, POSITION, Actions, Array, Hands, Observation
from foldback_policy.manifests import TrainedInfo
from foldback_policy.network.familiarity import ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.own_fold import OwnFold
from foldback_policy.network.step.perception import CLOUD_POINTS, StepInput
from foldback_policy.network.step.tokenizer import Tokenizer, from_chunks, to_chunks
from foldback_policy.network.step.transformer import (
    HiddenState,
    MaskedTransformer,
    StepArchitecture,
    lowest_places,
)


class StepPolicyInfo(TrainedInfo):
    FILE = "policy.json"

    architecture: StepArchitecture


class BoxFramed(OwnFold):
    """What the backbones share that see a garment in its upright box."""

    FRAME: ClassVar[type[GarmentFrame]] = GarmentFrame
    HAS_IDLE_TOKEN: ClassVar[bool] = False
    info: StepPolicyInfo

    @property
    def sees_held_cloth(self) -> bool:
        return self.info.sees_held_cloth

    def admit(self, observation: Observation, garment: str) -> GarmentFrame:
        frame = GarmentFrame.around(observation)
        self.info.familiar.require(ShapeDescriptor.of(observation, frame), garment)
        return frame


class StepPolicy(BoxFramed):
    INFO = StepPolicyInfo
    STREAMS: ClassVar[int] = 2

    def __init__(self, info: StepPolicyInfo) -> None:
        super().__init__()
        self.info = info
        self.tokenizer = Tokenizer(info.architecture.codes)
        self.transformer = MaskedTransformer(info.architecture)

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> "Conditioned":
        return Conditioned(self, frame, observation, hands, prefix)


def cloud_in_frame(observation: Observation, frame: GarmentFrame) -> Array:
    """(CLOUD_POINTS, 3). Farthest-point order makes any first part of a cloud cover all of it."""
    return np.resize(frame.to_frame(observation.garment_points), (CLOUD_POINTS, 3))


class Conditioned:
    """A `TokenModel`."""

    def __init__(
        self,
        policy: StepPolicy,
        frame: GarmentFrame,
        observation: Observation,
        hands: Hands,
        prefix: int,
    ) -> None:
        self._policy, self._net, self._frame = policy, policy.transformer, frame
        self._prefix = prefix
        state = np.column_stack([frame.to_frame(hands[:, POSITION]), hands[:, GRIPPER]])
        parts = cloud_in_frame(observation, frame), frame.describe(), state
        self._encoding = self._net.perception(
            StepInput(*(self._on_device(p)[None].float() for p in parts))
        )
        self._keys = self._net.code_keys(self._encoding)[0]

    def _on_device(self, values: Array) -> Tensor:
        return torch.tensor(values, device=self._net.vocabulary.device)

    def _read(self, tokens: Array) -> HiddenState:
        length, prefix = self._on_device(np.array([[tokens.shape[2]], [self._prefix]]))
        return self._net(self._on_device(tokens), length, prefix, self._encoding)

    @cached_property
    def code_places(self) -> Array:
        places = lowest_places(self._net.vocabulary).cpu().numpy()
        return self._frame.to_base(np.pad(places, ((0, 0), (0, 1))))[:, :2]

    def lengths(self) -> list[int]:
        return [max(1, int(self._net.length(self._encoding.summary).argmax()))]

    def leading(self, count: int) -> Array:
        return np.ones(count, bool)

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        queries = self._net.queries(self._read(tokens))[self._on_device(where)]
        return (queries @ self._keys.T).log_softmax(-1).cpu().numpy()

    def parallel_odds(self, tokens: Array, where: Array, rng: np.random.Generator) -> Array:
        return self.log_probabilities(tokens, where)

    def decode(self, tokens: Array) -> list[Actions]:
        chunks = self._net.vocabulary[self._on_device(tokens)]
        chunks[..., POSITION] += self._net.offsets(self._read(tokens))
        return [self._frame.to_actions(features) for features in from_chunks(chunks).cpu().numpy()]

    def encode(self, actions: Actions) -> Array:
        chunks = to_chunks(self._on_device(self._frame.to_features(actions)))
        return self._policy.tokenizer.encode(chunks).cpu().numpy()
