"""What the stage transformer is trained to do: restore masked tokens, and decode shown ones."""

import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.network.staged.anchors import carry_axes, mirrored
from foldback_policy.network.staged.inputs import PolicyInput
from foldback_policy.network.staged.transformer import StageTransformer
from foldback_policy.network.staged.vocabulary import CELL, IDLE, SIDE
from foldback_policy.network.transformer import MASK
from foldback_policy.training.staged.examples import Batch

_ALL_MASKED, _FIRST_ALL_MASKED, _NONE_MASKED = 0.12, 0.3, 0.45
"""The shares of the samples. The rest have a share of their anchors masked."""
_TOKEN_NOISE = (0.011, 0.022)
"""The most by which a shown pick, and a shown place, miss the true ones."""
_STRAY_SHARE, _STRAY_SPREAD = 0.4, (0.025, 0.06)
"""Of the places that are shown as if for another pick, as a repair leaves them, and how far along
and across the carry. Beside a masked pick all are, or a kept place would pin the retry."""
_STALE_SHARE, _WRONG_PATH_SHARE = 0.5, 0.15
_NEAR_TABLE = 0.05
_SHOWN_WEIGHT, _LATER_WEIGHT = 0.15, 0.05
_PER_METRE = {"estimates": 60.0, "picks": 150.0, "places": 300.0, "paths": 150.0}
_PATH_CODE_WEIGHT, _WRONG_PATH_TEMPERATURE = 0.1, 3
_METRES_PER_RADIAN, _ALOFT_WEIGHT = 0.05, 0.3
"""What a path's error of orientation counts as, and the weight of a step far from the table."""


def _indices(points: Tensor) -> Tensor:
    return (points / CELL + SIDE / 2).long().clamp(0, SIDE - 1)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.expand_as(values)
    return (values * weights).sum() / (weights.sum() + 1e-6)


def _shown_tokens(batch: Batch, ahead: Tensor) -> Tensor:
    """(B, S, 2, 2) as inference meets them: a little off, perhaps stale, and some masked."""
    kind, stale, roughness, share = torch.rand(4, len(ahead), 1, 1, 1, device=ahead.device)
    places = torch.where((stale < _STALE_SHARE)[..., None], batch.planned, batch.anchors)
    noise = (roughness * roughness.new_tensor(_TOKEN_NOISE))[..., None] * torch.randn_like(places)
    first = (batch.seen.stage == 0)[:, None, None, None]
    share = torch.where(kind < torch.where(first, _FIRST_ALL_MASKED, _ALL_MASKED), 1, share)
    share = share * (kind < 1 - _NONE_MASKED)
    masked = ahead[..., None] & (torch.rand_like(noise[..., 0]) < share)
    luck = torch.rand_like(noise[..., 0, :1])
    slides = torch.randn_like(noise[..., 0, :]) * noise.new_tensor(_STRAY_SPREAD)
    slides *= (luck < _STRAY_SHARE) | masked[..., :1]
    noise[..., 1, :] += (slides[..., None] * carry_axes(places)).sum(-2)
    x, y = _indices(places + noise).unbind(-1)
    return torch.where(masked, MASK, torch.where(batch.working[..., None], x * SIDE + y, IDLE))


def _anchor_misses(anchors: Tensor, truth: Tensor) -> Tensor:
    """(..., 2) of the pick, and of the place that would make the true crease from that pick."""
    pick, place = (anchors - truth).unbind(-2)
    return torch.stack([pick, place - mirrored(pick.detach(), carry_axes(truth))], -2).norm(dim=-1)


def stage_losses(net: StageTransformer, batch: Batch) -> dict[str, Tensor]:
    device = net.rests.device
    seen = PolicyInput(*(part.to(device) for part in batch.seen))
    batch = Batch(seen, *(part.to(device) for part in batch[1:]))
    index = torch.arange(batch.working.shape[1], device=device)[:, None]
    real, stage = index < batch.lengths[:, None, None], seen.stage[:, None, None]
    ahead = real & (index >= stage)
    tokens = _shown_tokens(batch, ahead)
    summary = net.summarise(seen)
    hidden = net(tokens, batch.lengths, seen, summary)

    masked, working = tokens == MASK, (ahead & batch.working)[..., None]
    rows = working[..., 0].nonzero(as_tuple=True)
    modes, axes = net.mixture(hidden[rows], seen.landmarks[rows[0]])
    cells = axes.take_along_dim(_indices(batch.anchors[rows])[..., None, :, None], -1)
    surprises = -(modes + cells.sum((-2, -1))).logsumexp(-1)
    idle = functional.binary_cross_entropy_with_logits(
        net.idle(hidden)[..., 0].float(), (~batch.working).float(), reduction="none"
    )
    length = functional.cross_entropy(net.length(summary).float(), batch.lengths, reduction="none")

    estimates, anchors = net.positions(hidden, tokens, seen)
    shown = working * ~masked.any(-1, keepdim=True)
    care = shown[..., 0] * torch.where(index == stage, 1, _LATER_WEIGHT)
    picks, places = _anchor_misses(anchors, batch.anchors).unbind(-1)
    misses = {
        "estimates": _mean(_anchor_misses(estimates, batch.anchors), shown),
        "picks": _mean(picks, care),
        "places": _mean(places, care),
    }
    anchored = ahead & ~masked.any(-1)
    path_codes, misses["paths"] = _path_losses(net, batch, hidden, anchored)
    return {
        "cells": _mean(surprises, torch.where(masked[rows], 1, _SHOWN_WEIGHT)),
        "idle": _mean(idle, ahead * masked.all(-1)),
        "length": _mean(length, seen.stage == 0),
        "path_codes": _PATH_CODE_WEIGHT * path_codes,
        **{name: _PER_METRE[name] * miss for name, miss in misses.items()},
    }


def _path_losses(
    net: StageTransformer, batch: Batch, hidden: Tensor, anchored: Tensor
) -> tuple[Tensor, Tensor]:
    """Of the arms whose pick and place are shown: the codes' surprise, and the decoded miss."""
    anchored[0, batch.seen.stage[0]] |= ~anchored.any()
    hidden, paths, ends = hidden[anchored], batch.paths[anchored], batch.planned[anchored]
    with torch.autocast(paths.device.type, enabled=False):
        codes = net.encode_paths(paths)
    logits = net.path_logits(hidden).float().unflatten(-1, (codes.shape[1], -1))
    odds = (logits.detach() / _WRONG_PATH_TEMPERATURE).softmax(-1)
    likely = torch.multinomial(odds.flatten(0, 1), 1).view_as(codes)
    shown = torch.where(torch.rand_like(logits[..., 0]) < _WRONG_PATH_SHARE, likely, codes)
    spans = (ends[:, 1] - ends[:, 0]).norm(dim=-1) * batch.working[anchored]
    errors = (net.paths(hidden, shown, spans) - paths).abs()
    misses = errors[..., POSITION].sum(-1) + _METRES_PER_RADIAN * errors[..., 3:].sum(-1)
    care = _ALOFT_WEIGHT + (paths[..., 2] < _NEAR_TABLE)
    return functional.cross_entropy(logits.flatten(0, 1), codes.flatten()), _mean(misses, care)
