"""The landmark policy's picks and places, given one observation."""

from functools import cached_property

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial.distance import cdist
from torch import Tensor

from foldback_core.types import ARMS, POSITION, Array, Hands, Observation
from foldback_policy.network.landmarks.frame import FAMILIES, LandmarkFrame
from foldback_policy.network.landmarks.inputs import CLOUD_POINTS, PolicyInput, evenly_spaced
from foldback_policy.network.landmarks.transformer import StageTransformer
from foldback_policy.network.staged.template import TOKENS
from foldback_policy.network.staged.tokens import StageTokens, flat_in_base
from foldback_policy.network.staged.vocabulary import CELL_CENTRES, FAR, SIDE

_UNLIKELY_LENGTH = 0.003
_OFF_CLOTH = 0.02  # times the odds of a pick where no cloth is seen
_ELSEWHERE = 0.002  # times the odds of a pick that is not near a hand that has begun its approach
_NEAR_HAND = 0.13  # m


class Conditioned(StageTokens):
    def __init__(
        self,
        net: StageTransformer,
        frame: LandmarkFrame,
        observation: Observation,
        hands: Hands,
        prefix: int,
    ) -> None:
        super().__init__(net, frame, observation, hands, prefix)
        cloud = evenly_spaced(frame.to_frame(observation.garment_points))
        cloud = np.pad(cloud, ((0, CLOUD_POINTS - len(cloud)), (0, 0)), constant_values=FAR)
        tips = frame.to_frame(observation.state.hands[:, POSITION])[:, :2]
        parts = cloud, frame.padded_landmarks, frame.pose, tips
        points, landmarks, pose, hand_tips = (self._tensor(part[None]).float() for part in parts)
        family, stage = self._tensor(np.array([[FAMILIES.index(frame.family)], [self._stage]]))
        self._net, self._seen = net, PolicyInput(points, landmarks, family, pose, hand_tips, stage)
        self._summary = net.summarise(self._seen)
        self._states: dict[bytes, Tensor] = {}

    def _seen_by(self, count: int) -> PolicyInput:
        return PolicyInput(*(part.expand(count, *part.shape[1:]) for part in self._seen))

    def _read(self, anchors: Array) -> Tensor:
        """Each set of picks and places is read once."""
        names = [each.tobytes() for each in anchors]
        if new := {name: row for row, name in enumerate(names) if name not in self._states}:
            lengths = self._tensor(np.full(len(new), anchors.shape[1]))
            shown, seen = self._tensor(anchors[list(new.values())]), self._seen_by(len(new))
            self._states |= zip(new, self._net(shown, lengths, seen, self._summary), strict=True)
        return torch.stack([self._states[name] for name in names])

    @cached_property
    def _pick_weights(self) -> Array:
        """(3, cells) factors on the odds of each arm's next pick, and last a row of ones.

        The mixture's tails reach off the cloth. And a hand that has begun its approach keeps to
        that part of the garment, or a retry could belong to another strategy than its partner.
        """
        weights = np.ones((len(ARMS) + 1, SIDE**2), np.float32)
        weights[:-1] = np.where(ndimage.binary_dilation(self._covered).ravel(), 1, _OFF_CLOTH)
        if self._begun:
            gaps = cdist(self._seen.tips[0].cpu().numpy(), CELL_CENTRES)
            weights[:-1] *= np.where(gaps < _NEAR_HAND, 1, _ELSEWHERE)
        return weights

    def lengths(self) -> list[int]:
        odds = self._net.length(self._summary)[0, 1:].softmax(0).cpu().numpy()
        likeliest, *others = np.argsort(-odds).tolist()
        kept = [likeliest, *(index for index in others if odds[index] > _UNLIKELY_LENGTH)]
        return [TOKENS * (1 + index) for index in kept]

    def _anchor_odds(self, anchors: Array, where: tuple[Array, ...]) -> tuple[Tensor, Tensor]:
        draft, stage, arm, is_place = where
        hidden, rows = self._read(anchors)[draft, stage, arm], np.arange(len(draft))
        mixture = self._net.mixture(hidden[None], self._seen.landmarks)
        modes, axes = (part[0, rows, is_place] for part in mixture)
        along_x, along_y = axes.exp().unbind(2)
        cells = ((modes.exp()[..., None] * along_x).mT @ along_y).flatten(1)
        picking = (stage == self._stage) & (is_place == 0)
        weights = self._pick_weights[np.where(picking, arm, len(ARMS))]
        return cells * self._tensor(weights), self._net.idle(hidden)

    def _ends(self, anchors: Array, hidden: Tensor) -> Array:
        ends = self._net.positions(hidden, self._tensor(anchors), self._seen_by(len(anchors)))
        return flat_in_base(ends.cpu().numpy(), self._frame)
