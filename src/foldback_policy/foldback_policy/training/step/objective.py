"""What the transformer is trained to do: restore masked and replaced tokens, and correct them."""

import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.network.basics import MASK
from foldback_policy.network.frame import CLOSED, NEAR_TABLE
from foldback_policy.network.step.model import StepPolicy
from foldback_policy.network.step.perception import StepInput, sample_map
from foldback_policy.network.step.transformer import lowest_places
from foldback_policy.training.step.examples import Batch

_ALL_MASKED_AT_START, _ALL_MASKED_LATER, _SCATTERED_BELOW, _SPANS_BELOW = 0.45, 0.15, 0.7, 0.8
"""One uniform draw for each sample chooses its kind of mask, by these thresholds."""
_SPAN_CHANCE = 0.4
_REPLACED, _REPLACED_AT_RANDOM = 0.09, 0.024
"""The shares of tokens replaced at all, and by any token instead of a similar one."""
_NEIGHBOURS = 8
_OFFSET_WEIGHT, _HEATMAP_WEIGHT, LENGTH_WEIGHT = 150.0, 0.3, 0.1
_AIRBORNE_WEIGHT = 0.25
"""Of an offset's error. It counts 1 more near the table, and 3 more at the next pick."""
_GRADED, _CHANGED_PRIORITY = 28, 0.6


def similar_tokens(vocabulary: Tensor) -> Tensor:
    """(codes, K): for each token, those that decode to nearly the same motion."""
    flat = vocabulary.flatten(1)
    return torch.cdist(flat, flat).topk(min(_NEIGHBOURS, len(flat)), largest=False).indices


def _masks(prefix: Tensor, length: int) -> Tensor:
    """Every pattern that inference uses: everything, scattered tokens, spans of one arm, none."""
    count = len(prefix)
    kind = torch.rand(count, 1, 1)
    all_masked = torch.where(prefix == 0, _ALL_MASKED_AT_START, _ALL_MASKED_LATER)[:, None, None]
    scattered = torch.where(kind > _SCATTERED_BELOW, 0.0, torch.rand(count, 1, 1))
    share = torch.where(kind < all_masked, 1.0, scattered)
    start = torch.randint(-length // 2, length, (count, 2, 1))
    index = torch.arange(length) - start
    spans = (index >= 0) & (index < torch.randint(length, (count, 2, 1)))
    spans &= (torch.rand(count, 1, 1) < _SPAN_CHANCE) & (kind < _SPANS_BELOW)
    return spans | (torch.rand(count, 2, length) < share)


def _replacements(tokens: Tensor, similar: Tensor) -> Tensor:
    near = similar[tokens, torch.randint_like(tokens, similar.shape[1])]
    draws = torch.rand(tokens.shape, device=tokens.device)
    other = torch.where(draws < _REPLACED_AT_RANDOM, torch.randint_like(tokens, len(similar)), near)
    return torch.where(draws < _REPLACED, other, tokens)


def _next_picks(chunks: Tensor, future: Tensor) -> Tensor:
    """(B, 2, N) the first `future` token in which a gripper closes, and any that joins it."""
    closed = chunks[..., -1, CLOSED] > 0.5
    closes = future & closed & ~closed.roll(1, dims=2)
    since = closes.any(1, keepdim=True).cumsum(2).bool().cumsum(2)
    return closes & (since <= 2)


def _graded(future: Tensor, changed: Tensor, deciding: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """An index of each sample's tokens that teach most. Logits for all would be slow."""
    count, _, length = future.shape
    priority = 2 * future + 2 * deciding + _CHANGED_PRIORITY * changed
    priority += torch.rand_like(priority)
    chosen = priority.flatten(1).topk(min(_GRADED, 2 * length)).indices
    return torch.arange(count, device=future.device)[:, None], chosen // length, chosen % length


def transformer_losses(policy: StepPolicy, batch: Batch, similar: Tensor) -> dict[str, Tensor]:
    net, device = policy.transformer, similar.device
    chunks, targets, lengths, prefix = (part.to(device) for part in batch[:4])
    with torch.no_grad():
        tokens = policy.tokenizer.encode(chunks)
    index = torch.arange(tokens.shape[2], device=device).expand_as(tokens)
    real = index < lengths[:, None, None]
    future = real & (index >= prefix[:, None, None])
    inputs = torch.where(future, _replacements(tokens, similar), tokens)
    inputs[future & _masks(batch.prefix, tokens.shape[2]).to(device)] = MASK

    encoding = net.perception(StepInput(*(part.to(device) for part in batch.step_input)))
    hidden_state = net(inputs, lengths, prefix, encoding)
    # One token in a hundred decides the next grasp, and it is drawn with the others hidden.
    picks = _next_picks(chunks, future)
    deciding = picks & ((inputs == MASK) | ~future).flatten(1).all(1)[:, None, None]
    graded = _graded(future, inputs != tokens, deciding)
    logits = net.queries(hidden_state)[graded] @ net.code_keys(encoding).mT
    nll = functional.cross_entropy(
        logits.flatten(0, 1), tokens[graded].flatten(), reduction="none"
    ).view(len(tokens), -1)
    empty_handed = (batch.step_input.hands[..., -1] < 0.5).all(1).to(device)[:, None, None]
    pick_heatmap = sample_map(encoding.pick_heatmap, lowest_places(targets))[..., 0]
    misses = (net.vocabulary[inputs][..., POSITION] + net.offsets(hidden_state) - targets).abs()
    weights = (real & (index + 1 >= prefix[:, None, None]) & (inputs != MASK))[..., None] * (
        _AIRBORNE_WEIGHT + (targets[..., 2] < NEAR_TABLE) * (1 + 2 * picks[..., None])
    )
    length_logits = net.length(encoding.summary).float()
    return {
        "tokens": nll[future[graded]].mean(),
        "picks": nll[deciding[graded]].sum() / len(tokens),
        "heatmap": -_HEATMAP_WEIGHT * pick_heatmap[picks & empty_handed].sum() / len(tokens),
        "offsets": _OFFSET_WEIGHT * (misses.mean(-1) * weights).sum() / (weights.sum() + 1e-6),
        "length": LENGTH_WEIGHT * functional.cross_entropy(length_logits, lengths),
    }
