"""Between a stage policy's tokens and its actions. Each network supplies the picks and places."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import torch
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
from foldback_policy.network.basics import MASK
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.staged import template
from foldback_policy.network.staged.agreement import agreeing_odds
from foldback_policy.network.staged.path_decoder import PathDecoder
from foldback_policy.network.staged.template import PATH_SLOTS, PICK_SLOT, PLACE_SLOT, STEPS, TOKENS
from foldback_policy.network.staged.vocabulary import (
    CELL_CENTRES,
    FAR,
    FIRST_PATH,
    IDLE,
    SIDE,
    cell_of,
)

ANCHOR_SLOTS = [PICK_SLOT, PLACE_SLOT]
NEVER = -60.0
_IDLE_DECISIVENESS = 6.0
"""Idling is one token and picking is many, so unsharpened odds would let it win too often."""


def flat_in_frame(points: Array, frame: GarmentFrame) -> Array:
    return frame.to_frame(np.concatenate([points, points[..., :1]], -1))[..., :2]


def flat_in_base(points: Array, frame: GarmentFrame) -> Array:
    return frame.to_base(np.concatenate([points, points[..., :1]], -1))[..., :2]


def _by_stage(tokens: Array) -> Array:
    """(B, 2, N) to (B, S, 2, TOKENS)."""
    return tokens.reshape(len(tokens), 2, -1, TOKENS).swapaxes(1, 2)


class StageTokens(ABC):
    """A `TokenModel`. Anchors are the (B, S, 2 arms, 2) tokens of the picks and the places."""

    def __init__(
        self,
        paths: PathDecoder,
        frame: GarmentFrame,
        observation: Observation,
        hands: Hands,
        prefix: int,
    ) -> None:
        self._paths, self._frame, self._observation = paths, frame, observation
        self._tips, self._rests = hands[:, POSITION], paths.rests.cpu().numpy()
        self._stage, self._begun = prefix // TOKENS, prefix % TOKENS > 0

    @abstractmethod
    def lengths(self) -> list[int]: ...

    @abstractmethod
    def _read(self, anchors: Array) -> Tensor:
        """(B, S, 2, width) the hidden state."""

    @abstractmethod
    def _anchor_odds(self, anchors: Array, where: tuple[Array, ...]) -> tuple[Tensor, Tensor]:
        """For K indices into `anchors`: the (K, cells) odds, and the (K, 1) logit of idling."""

    @abstractmethod
    def _ends(self, anchors: Array, hidden: Tensor) -> Array:
        """(B, S, 2, 2, 2) the anchors' x and y in `base`."""

    def _tensor(self, values: Array) -> Tensor:
        return torch.tensor(values, device=self._paths.rests.device)

    def leading(self, count: int) -> Array:
        return np.isin(np.arange(count) % TOKENS, ANCHOR_SLOTS)

    @cached_property
    def code_places(self) -> Array:
        others = np.full((1 + len(self._paths.path_codes), 2), FAR)
        return np.vstack([flat_in_base(CELL_CENTRES, self._frame), others])

    @cached_property
    def _covered(self) -> Array:
        """(SIDE, SIDE) the cells in which cloth is seen."""
        covered = np.zeros((SIDE, SIDE), bool)
        covered.flat[cell_of(self._frame.to_frame(self._observation.garment_points)[:, :2])] = True
        return covered

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        anchors, (draft, arm, index) = _by_stage(tokens)[..., ANCHOR_SLOTS], np.nonzero(where)
        stage, slot = np.divmod(index, TOKENS)
        log_p = np.full((len(slot), len(self.code_places)), NEVER, np.float32)
        if (rows := np.isin(slot, ANCHOR_SLOTS)).any():
            at = draft[rows], stage[rows], arm[rows], (slot[rows] == PLACE_SLOT).astype(int)
            log_p[rows, :FIRST_PATH] = self._cells_or_idle(anchors, at)
        if (rows := ~rows).any():
            own = draft[rows], stage[rows], arm[rows]
            logits = self._paths.code_logits(self._read(anchors))
            odds = logits[*own, np.searchsorted(PATH_SLOTS, slot[rows])].log_softmax(-1)
            # A path depends on its ends, so it is in doubt for as long as they are masked.
            in_doubt = (anchors[own] == MASK).any(axis=1, keepdims=True)
            log_p[rows, FIRST_PATH:] = np.maximum(odds.cpu().numpy() + in_doubt * NEVER / 6, NEVER)
        return log_p

    def _cells_or_idle(self, anchors: Array, where: tuple[Array, ...]) -> Array:
        cells, idle = self._anchor_odds(anchors, where)
        # An arm that picks also places.
        twin = self._tensor(anchors[*where[:3], 1 - where[3]])[:, None]
        settled = torch.where(twin == IDLE, -NEVER, NEVER)
        idle = torch.where(twin == MASK, _IDLE_DECISIVENESS * idle, settled)
        cells = functional.normalize(cells, p=1).log() + functional.logsigmoid(-idle)
        return torch.cat([cells, functional.logsigmoid(idle)], 1).clamp(min=NEVER).cpu().numpy()

    def parallel_odds(self, tokens: Array, where: Array, rng: np.random.Generator) -> Array:
        return agreeing_odds(self.log_probabilities, self._covered, tokens, where, rng)

    def decode(self, tokens: Array) -> list[Actions]:
        slots = _by_stage(tokens)
        anchors = slots[..., ANCHOR_SLOTS]
        hidden, working = self._read(anchors), anchors.max(axis=-1) < IDLE
        ends = np.where(working[..., None, None], self._ends(anchors, hidden), self._rests[:, None])
        spans = self._tensor(np.linalg.norm(ends[..., 1, :] - ends[..., 0, :], axis=-1)).float()
        codes = self._tensor(np.maximum(slots[..., PATH_SLOTS] - FIRST_PATH, 0))
        paths = self._paths.paths(hidden, codes, spans).cpu().numpy()
        return list(self._actions(working, ends, paths))

    def _actions(self, working: Array, ends: Array, paths: Array) -> Array:
        """(B, T, 2, 8)"""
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
        start, table = stages[0, 0, :, POSITION], self._frame.table
        working, anchors, paths = template.anchors_and_paths(stages, start, self._rests, table)
        slots = np.empty((len(stages), 2, TOKENS), np.int64)
        cells = cell_of(flat_in_frame(anchors, self._frame))
        slots[..., ANCHOR_SLOTS] = np.where(working[..., None], cells, IDLE)
        codes = self._paths.encode_paths(self._tensor(paths)).cpu().numpy()
        slots[..., PATH_SLOTS] = FIRST_PATH + codes
        return slots.swapaxes(0, 1).reshape(2, -1)
