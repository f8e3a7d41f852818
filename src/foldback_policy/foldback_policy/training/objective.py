"""What the network is trained to do: restore a masked pick, and decode places and paths."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.network.net import HIDDEN, IDLING, PICKING, PolicyNet, Rim
from foldback_policy.network.staged.vocabulary import CELL
from foldback_policy.training.examples import VERSIONS, Examples

_MASKED_SHARE = 0.4  # of the other arm's picks
_TAIL = 4.0  # degrees of freedom of each point's spread, so that one far pick throws nothing
_WRONG_PATH_SHARE = 0.15  # of the path codes, which are drawn as inference might draw them
_WRONG_PATH_TEMPERATURE = 3
_NEAR_TABLE = 0.05  # m
_ALOFT_WEIGHT = 0.3  # of a step that is farther from the table
_METRES_PER_RADIAN = 0.05
_PER_METRE = {"decoded": 60.0, "places": 200.0, "paths": 150.0}
_PATH_CODE_WEIGHT = 0.1


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.expand_as(values)
    return (values * weights).sum() / (weights.sum() + 1e-6)


def _cell_centres(picks: Tensor) -> Tensor:
    """As if the cells lay anywhere."""
    return picks + CELL * (torch.rand_like(picks) - 0.5)


def _pick_losses(net: PolicyNet, rim: Rim, working: Tensor, picks: Tensor) -> dict[str, Tensor]:
    """Of one arm in each stage."""
    rows = torch.arange(len(picks), device=picks.device)
    arm = torch.randint_like(rows, 2)
    masked = torch.rand(len(rows), device=rows.device) < _MASKED_SHARE
    other = torch.where(masked, HIDDEN, torch.where(working[rows, 1 - arm], PICKING, IDLING))
    odds = net.picks(rim, arm, other, _cell_centres(picks[rows, 1 - arm]))
    pick, works = picks[rows, arm], working[rows, arm]
    misses = (odds.means - pick[:, None]).square().sum(-1) / odds.spreads.square()
    densities = -(_TAIL / 2 + 1) * (misses / _TAIL).log1p() - 2 * (odds.spreads / CELL).log()
    decoded = (odds.given(_cell_centres(pick))[..., None] * odds.means).sum(1)
    idle = functional.binary_cross_entropy_with_logits(odds.idle, 1.0 * ~works, reduction="none")
    return {
        "picks": _mean(-(odds.log_weights + densities).logsumexp(-1), works),
        "decoded": _mean((decoded - pick).norm(dim=-1), works),
        "idle": _mean(idle, working.any(1)),
    }


def _carry_losses(
    net: PolicyNet, rim: Rim, working: Tensor, ends: Tensor, paths: Tensor
) -> dict[str, Tensor]:
    hidden, places = net.carries(rim, ends[:, :, 0], working)
    codes, logits = net.encode_paths(paths), net.code_logits(hidden)
    odds = (logits.detach() / _WRONG_PATH_TEMPERATURE).softmax(-1)
    likely = torch.multinomial(odds.flatten(0, 2), 1).view_as(codes)
    shown = torch.where(torch.rand_like(logits[..., 0]) < _WRONG_PATH_SHARE, likely, codes)
    spans = (ends[:, :, 1] - ends[:, :, 0]).norm(dim=-1) * working
    errors = (net.paths(hidden, shown, spans) - paths).abs()
    misses = errors[..., POSITION].sum(-1) + _METRES_PER_RADIAN * errors[..., 3:].sum(-1)
    reached = working.any(1)[:, None, None]
    surprises = functional.cross_entropy(logits.movedim(-1, 1), codes, reduction="none")
    return {
        "places": _mean((places - ends[:, :, 1]).norm(dim=-1), working),
        "paths": _mean(misses, (_ALOFT_WEIGHT + (paths[..., 2] < _NEAR_TABLE)) * reached),
        "path_codes": _PATH_CODE_WEIGHT * _mean(surprises, reached),
    }


def policy_losses(net: PolicyNet, batch: Examples, rng: np.random.Generator) -> dict[str, Tensor]:
    version = rng.integers(VERSIONS)
    arrays = *batch[:5], *(part[:, version] for part in batch[5:])
    *shown, working, ends, paths = (
        torch.tensor(a, device=net.rests.device).float() for a in arrays
    )
    rim, working = net(*shown), working > 0
    reachable = net.reachable(rim.summary)[:, 0].float()
    losses = {"reach": functional.binary_cross_entropy_with_logits(reachable, 1.0 * working.any(1))}
    losses |= _pick_losses(net, rim, working, ends[:, :, 0])
    with torch.autocast(paths.device.type, enabled=False):  # bfloat16 would cost a millimetre.
        losses |= _carry_losses(net, rim, working, ends, paths)
    return {name: _PER_METRE.get(name, 1) * loss for name, loss in losses.items()}
