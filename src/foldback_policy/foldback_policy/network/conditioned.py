"""The policy's picks and places for one fold, laid on the cloth as one observation shows it."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import shapely
import torch
from torch import Tensor

from foldback_core.types import Array, Hands, Observation
from foldback_garments.recognition.alignment import locator, onto_cloth
from foldback_policy.network.basics import MASK
from foldback_policy.network.fold_frame import FoldFrame
from foldback_policy.network.frame import LEAST_GARMENT_POINTS
from foldback_policy.network.inputs import StageInput, stage_input
from foldback_policy.network.net import (
    HIDDEN,
    IDLING,
    PICKING,
    PickOdds,
    PolicyNet,
    Rim,
    images_of,
)
from foldback_policy.network.staged.template import TOKENS
from foldback_policy.network.staged.tokens import NEVER, StageTokens, flat_in_base
from foldback_policy.network.staged.vocabulary import CELL, CELL_CENTRES, IDLE, TICKS

_CELL_BLUR = 0.35 * CELL  # a pick anywhere in a cell has its token
_MOST_PICK_SHIFT = 0.011  # m; no pick is planned nearer the edge than this


def read_stages(net: PolicyNet, inputs: Sequence[StageInput]) -> Rim:
    fields = map(np.stack, zip(*inputs, strict=True))
    return net(*(torch.tensor(field, device=net.rests.device) for field in fields))


class Conditioned(StageTokens):
    def __init__(
        self, net: PolicyNet, frame: FoldFrame, observation: Observation, hands: Hands, prefix: int
    ) -> None:
        super().__init__(net, frame, observation, hands, prefix)
        self._net, self._goals, self._overshoots = net, frame.goals, frame.overshoots
        inputs = (stage_input(goal, frame.family, *frame.centre, frame.yaw) for goal in self._goals)
        self._rim = read_stages(net, [each for each in inputs if each])
        self._carried: dict[bytes, tuple[Tensor, Tensor]] = {}

    def lengths(self) -> list[int]:
        return [TOKENS * len(self._goals)]

    def _picks(self, picks: Array, draft: Array, stage: Array, arm: Array) -> PickOdds:
        """For K indices into the (B, S, 2) tokens of the picks. Each question is asked once."""
        asked = np.column_stack([stage, arm, picks[draft, stage, 1 - arm]])
        distinct, rows = np.unique(asked, axis=0, return_inverse=True)
        stages, arms, others = distinct.T
        known = np.select([others == MASK, others == IDLE], [HIDDEN, IDLING], PICKING)
        given = arms, known, CELL_CENTRES[others % IDLE]
        odds = self._net.picks(self._rim.rows(self._tensor(stages)), *map(self._tensor, given))
        # Some hand works in every stage.
        odds = odds._replace(idle=odds.idle.masked_fill(self._tensor(known == IDLING), NEVER))
        return PickOdds(*(part[rows.ravel()] for part in odds))

    def _weights(self, odds: PickOdds, tokens: Array) -> Tensor:
        """(K, P) of the rim's points, given the (K,) picks' own tokens where those are cells."""
        shown = self._tensor((tokens != MASK) & (tokens != IDLE))[:, None]
        given = odds.given(self._tensor(CELL_CENTRES[tokens % IDLE]))
        return torch.where(shown, given, odds.log_weights.exp())

    def _anchor_odds(self, anchors: Array, where: tuple[Array, ...]) -> tuple[Tensor, Tensor]:
        draft, stage, arm, is_place = where
        odds = self._picks(anchors[..., 0], draft, stage, arm)
        means = odds.means
        weights = self._weights(odds, np.where(is_place, anchors[draft, stage, arm, 0], MASK))
        if is_place.any():
            images = images_of(means, self._rim.rows(self._tensor(stage)))[0]
            means = torch.where(self._tensor(is_place == 1)[:, None, None], images, means)
        spreads = (odds.spreads.square() + _CELL_BLUR**2).sqrt()[..., None, None]
        misses = (self._tensor(TICKS) - means[..., None]) / spreads
        along_x, along_y = (-misses.square() / 2).clamp(min=NEVER / 2).softmax(-1).unbind(2)
        return ((weights[..., None] * along_x).mT @ along_y).flatten(1), odds.idle[:, None]

    def _allowances(self, picks: Tensor, rim: Rim) -> Tensor:
        """(B, 2, 2, 2) shifts of each pick and place toward the flap's edge, which undo overshoots.

        They share it, since a flap that is held too far in also flops beyond the fingers.
        """
        overshoots = picks.new_tensor(self._overshoots)
        of_picks = (overshoots / 2).clamp(-_MOST_PICK_SHIFT, _MOST_PICK_SHIFT)
        shifts = torch.stack([of_picks, overshoots - of_picks], 1)
        outward = images_of(picks, rim)[1] * rim.turns_over[:, None, None]
        return shifts[..., None] * outward[:, :, None]

    def _carries(self, anchors: Array) -> tuple[Tensor, Tensor]:
        """The (B, S, 2, width) hidden state, and the (B, S, 2, 2, 2) flat picks and places."""
        tokens = anchors[..., 0]
        if (name := tokens.tobytes()) not in self._carried:
            draft, stage, arm = np.indices(tokens.shape).reshape(3, -1)
            odds = self._picks(tokens, draft, stage, arm)
            picks = (self._weights(odds, tokens.ravel())[..., None] * odds.means).sum(1)
            picks, working = picks.reshape(-1, 2, 2), self._tensor(tokens != IDLE).reshape(-1, 2)
            rim = self._rim.rows(self._tensor(stage[::2]))
            hidden, places = self._net.carries(rim, picks, working)
            ends = torch.stack([picks, places], 2) + self._allowances(picks, rim)
            stages = tokens.shape[:2]
            self._carried[name] = hidden.unflatten(0, stages), ends.unflatten(0, stages)
        return self._carried[name]

    def _read(self, anchors: Array) -> Tensor:
        return self._carries(anchors)[0]

    @cached_property
    def _locate(self) -> Callable[[Array], Array]:
        """From where the next stage expects a point of the cloth, to where the camera sees it."""
        expected = self._goals[self._stage].shape
        expected = shapely.transform(expected, lambda flat: flat_in_base(flat, self._frame))
        return locator(expected, self._observation)

    def _ends(self, anchors: Array, hidden: Tensor) -> Array:
        ends = flat_in_base(self._carries(anchors)[1].cpu().numpy(), self._frame)
        seen = self._observation.garment.sum() >= LEAST_GARMENT_POINTS
        if seen and self._stage < len(self._goals):
            ends[:, self._stage] = self._locate(ends[:, self._stage])
            working = anchors[:, self._stage, :, 0] != IDLE
            picks = ends[:, self._stage, :, 0]
            picks[working] = onto_cloth(picks[working], self._observation)
        return ends
