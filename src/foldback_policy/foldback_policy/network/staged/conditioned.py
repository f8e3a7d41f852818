"""A stage policy's answers about one observation: the odds of tokens, and their actions."""

from functools import cached_property

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSITION,
    QUATERNION,
    Actions,
    Array,
    Hands,
    Observation,
)
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.staged import template
from foldback_policy.network.staged.agreement import agreeing_odds
from foldback_policy.network.staged.inputs import CLOUD_POINTS, FAR, PolicyInput, evenly_spaced
from foldback_policy.network.staged.landmark_frame import FAMILIES, LandmarkFrame
from foldback_policy.network.staged.template import PATH_SLOTS, PICK_SLOT, PLACE_SLOT, STEPS, TOKENS
from foldback_policy.network.staged.transformer import StageTransformer
from foldback_policy.network.staged.vocabulary import CELL_CENTRES, FIRST_PATH, IDLE, SIDE, cell_of
from foldback_policy.network.transformer import MASK

_ANCHOR_SLOTS = [PICK_SLOT, PLACE_SLOT]
_NEVER = -60.0
_IDLE_DECISIVENESS = 6.0
"""Idling is one token and picking is many, so unsharpened odds would let it win too often."""
_UNLIKELY_LENGTH = 0.003
_OFF_CLOTH, _ELSEWHERE, _NEAR_HAND = 0.02, 0.002, 0.13


def padded(cloud: Array) -> Array:
    return np.pad(cloud, ((0, CLOUD_POINTS - len(cloud)), (0, 0)), constant_values=FAR)


def anchors_and_paths(
    stages: Actions, start: Array, rests: Array, table: Array
) -> tuple[Array, Array, Array]:
    """Of (S, STEPS, 2, 8) actions from (2, 3) fingertips: who works, their anchors, their paths."""
    working = stages[:, template.CLOSES, :, GRIPPER] > 0.5
    anchors = stages[:, [template.CLOSES, template.OPENS], :, :2].swapaxes(1, 2)
    anchors = np.where(working[..., None, None], anchors, rests[:, None])
    starts = np.concatenate([start[None], stages[:-1, -1, :, POSITION]])
    paths = [
        template.to_path(arm, stages[:, :, arm], starts[:, arm], anchors[:, arm], table)
        for arm in ARMS
    ]
    return working, anchors, np.stack(paths, 1).astype(np.float32)


def flat_in_frame(points: Array, frame: GarmentFrame) -> Array:
    return frame.to_frame(np.concatenate([points, points[..., :1]], -1))[..., :2]


def _flat_in_base(points: Array, frame: GarmentFrame) -> Array:
    return frame.to_base(np.concatenate([points, points[..., :1]], -1))[..., :2]


def _by_stage(tokens: Array) -> Array:
    """(B, 2, N) to (B, S, 2, TOKENS)."""
    return tokens.reshape(len(tokens), 2, -1, TOKENS).swapaxes(1, 2)


class Conditioned:
    """A `TokenModel`."""

    def __init__(
        self,
        net: StageTransformer,
        frame: LandmarkFrame,
        observation: Observation,
        hands: Hands,
        prefix: int,
    ) -> None:
        self._net, self._frame, self._tips = net, frame, hands[:, POSITION]
        self._stage, self._begun = prefix // TOKENS, prefix % TOKENS > 0
        cloud = padded(evenly_spaced(frame.to_frame(observation.garment_points)))
        tips = frame.to_frame(observation.state.hands[:, POSITION])[:, :2]
        parts = cloud, frame.padded_landmarks, frame.pose, tips
        points, landmarks, pose, hand_tips = (self._tensor(part[None]).float() for part in parts)
        family, stage = self._tensor(np.array([[FAMILIES.index(frame.family)], [self._stage]]))
        self._seen = PolicyInput(points, landmarks, family, pose, hand_tips, stage)
        self._summary = net.summarise(self._seen)
        self._rests = net.rests.cpu().numpy()
        self._states: dict[bytes, Tensor] = {}

    def _tensor(self, values: Array) -> Tensor:
        return torch.tensor(values, device=self._net.rests.device)

    def _seen_by(self, count: int) -> PolicyInput:
        return PolicyInput(*(part.expand(count, *part.shape[1:]) for part in self._seen))

    def _read(self, slots: Array) -> Tensor:
        """The transformer's state. It reads only picks and places, and each set of them once."""
        anchors = slots[..., _ANCHOR_SLOTS]
        names = [each.tobytes() for each in anchors]
        if new := {name: row for row, name in enumerate(names) if name not in self._states}:
            lengths = self._tensor(np.full(len(new), slots.shape[1]))
            shown, seen = self._tensor(anchors[list(new.values())]), self._seen_by(len(new))
            self._states |= zip(new, self._net(shown, lengths, seen, self._summary), strict=True)
        return torch.stack([self._states[name] for name in names])

    def leading(self, count: int) -> Array:
        return np.isin(np.arange(count) % TOKENS, _ANCHOR_SLOTS)

    @cached_property
    def code_places(self) -> Array:
        others = np.full((1 + len(self._net.path_codes), 2), FAR)
        return np.vstack([_flat_in_base(CELL_CENTRES, self._frame), others])

    @cached_property
    def _covered(self) -> Array:
        """(SIDE, SIDE) the cells in which cloth is seen."""
        cloud, covered = self._seen.cloud[0, :, :2].cpu().numpy(), np.zeros((SIDE, SIDE), bool)
        covered.flat[cell_of(cloud[cloud[:, 0] < FAR / 2])] = True
        return covered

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

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        slots, (draft, arm, index) = _by_stage(tokens), np.nonzero(where)
        hidden = self._read(slots)[draft, index // TOKENS, arm]
        own, slot = slots[draft, index // TOKENS, arm], index % TOKENS
        log_p = np.full((len(slot), len(self.code_places)), _NEVER, np.float32)
        anchor = (slot == PICK_SLOT) | (slot == PLACE_SLOT)
        if anchor.any():
            picking = (index // TOKENS == self._stage) & (slot == PICK_SLOT)
            favoured = self._pick_weights[np.where(picking, arm, len(ARMS))[anchor]]
            log_p[anchor, :FIRST_PATH] = self._anchor_odds(
                hidden[self._tensor(anchor)], own[anchor], slot[anchor], favoured
            )
        if not anchor.all():
            log_p[~anchor, FIRST_PATH:] = self._path_odds(
                hidden[self._tensor(~anchor)], own[~anchor], slot[~anchor]
            )
        return log_p

    def parallel_odds(self, tokens: Array, where: Array, rng: np.random.Generator) -> Array:
        return agreeing_odds(self.log_probabilities, self._covered, tokens, where, rng)

    def _anchor_odds(self, hidden: Tensor, own: Array, slot: Array, weights: Array) -> Array:
        rows, which = np.arange(len(slot)), (slot == PLACE_SLOT).astype(int)
        modes, axes = (
            p[0, rows, which] for p in self._net.mixture(hidden[None], self._seen.landmarks)
        )
        along_x, along_y = axes.exp().unbind(2)
        cells = ((modes.exp()[..., None] * along_x).mT @ along_y).flatten(1)
        cells = functional.normalize(cells * self._tensor(weights), p=1)
        idle = _IDLE_DECISIVENESS * self._net.idle(hidden)
        # An arm that picks also places.
        twin = self._tensor(own[rows, np.where(which, PICK_SLOT, PLACE_SLOT)])[:, None]
        idle = torch.where(twin == MASK, idle, torch.where(twin == IDLE, -_NEVER, _NEVER))
        parts = cells.log() + functional.logsigmoid(-idle), functional.logsigmoid(idle)
        return torch.cat(parts, 1).clamp(min=_NEVER).cpu().numpy()

    def _path_odds(self, hidden: Tensor, own: Array, slot: Array) -> Array:
        """A path depends on its ends, so it is in doubt for as long as they are masked."""
        logits = self._net.path_logits(hidden).unflatten(-1, (len(PATH_SLOTS), -1))
        log_p = logits[np.arange(len(slot)), np.searchsorted(PATH_SLOTS, slot)].log_softmax(-1)
        unanchored = (own[:, _ANCHOR_SLOTS] == MASK).any(axis=1, keepdims=True)
        return np.maximum(log_p.cpu().numpy() + unanchored * _NEVER / 6, _NEVER)

    def decode(self, tokens: Array) -> list[Actions]:
        slots = _by_stage(tokens)
        hidden, anchors = self._read(slots), self._tensor(slots[..., _ANCHOR_SLOTS])
        working = (anchors < IDLE).all(-1)
        ends = self._net.positions(hidden, anchors, self._seen_by(len(slots)))[1]
        spans = (ends[..., 1, :] - ends[..., 0, :]).norm(dim=-1) * working
        codes = self._tensor(np.maximum(slots[..., PATH_SLOTS] - FIRST_PATH, 0))
        paths = self._net.paths(hidden, codes, spans)
        return list(self._actions(*(part.cpu().numpy() for part in (working, ends, paths))))

    def _actions(self, working: Array, ends: Array, paths: Array) -> Array:
        """(B, T, 2, 8)"""
        ends = np.where(
            working[..., None, None], _flat_in_base(ends, self._frame), self._rests[:, None]
        )
        paths[..., [template.CLOSES, template.OPENS], :2] *= ~working[..., None, None]
        hands, tips = np.zeros((*paths.shape[:-1], 8)), self._tips
        for index, stage in enumerate(hands.swapaxes(0, 1)):
            if index == self._stage and not self._begun:
                tips = self._tips
            parts = paths[:, index], tips, ends[:, index], self._frame.table
            stage[..., POSITION] = template.path_positions(*parts)
            tips = stage[:, :, -1, POSITION]
        hands[..., template.CLOSES : template.OPENS, GRIPPER] = working[..., None]
        for arm in ARMS:
            own = hands[:, :, arm]
            turns = Rotation.from_rotvec(paths[:, :, arm, :, 3:].reshape(-1, 3).astype(float))
            usual = reaching_orientation(arm, own[..., POSITION].reshape(-1, 3))
            own[..., QUATERNION] = (usual * turns).as_quat().reshape(*own.shape[:-1], 4)
        return hands.swapaxes(2, 3).reshape(len(hands), -1, 2, 8)

    def encode(self, actions: Actions) -> Array:
        stages = actions.reshape(-1, STEPS, 2, 8)
        start = stages[0, 0, :, POSITION]
        working, anchors, paths = anchors_and_paths(stages, start, self._rests, self._frame.table)
        slots = np.empty((len(stages), 2, TOKENS), np.int64)
        cells = cell_of(flat_in_frame(anchors, self._frame))
        slots[..., _ANCHOR_SLOTS] = np.where(working[..., None], cells, IDLE)
        slots[..., PATH_SLOTS] = (
            FIRST_PATH + self._net.encode_paths(self._tensor(paths)).cpu().numpy()
        )
        return slots.swapaxes(0, 1).reshape(2, -1)
