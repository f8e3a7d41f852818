"""What the transformer is trained to do: restore masked and replaced tokens, and correct them."""

import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.network.frame import CLOSED, NEAR_TABLE
from foldback_policy.network.model import Policy
from foldback_policy.network.perception import StepInput, sample_map
from foldback_policy.network.transformer import MASK, lowest_places
from foldback_policy.training.examples import Batch

_REPLACED = 0.06
_NEIGHBOURS = 8
_OFFSET_WEIGHT = 150.0
_HEATMAP_WEIGHT = 0.3
_GRADED = 28


def similar_tokens(vocabulary: Tensor) -> Tensor:
    """(codes, K): for each token, those that decode to nearly the same motion."""
    flat = vocabulary.flatten(1)
    return torch.cdist(flat, flat).topk(min(_NEIGHBOURS, len(flat)), largest=False).indices


def _masks(prefix: Tensor, length: int) -> Tensor:
    """Every pattern that inference uses: everything, scattered tokens, spans of one arm, none."""
    count = len(prefix)
    kind = torch.rand(count, 1, 1)
    everything = kind < torch.where(prefix == 0, 0.45, 0.15)[:, None, None]
    share = torch.where(everything, 1.0, torch.where(kind > 0.7, 0.0, torch.rand(count, 1, 1)))
    start = torch.randint(-length // 2, length, (count, 2, 1))
    index = torch.arange(length) - start
    spans = (index >= 0) & (index < torch.randint(length, (count, 2, 1)))
    spans &= (torch.rand(count, 1, 1) < 0.4) & (kind < 0.8)
    return spans | (torch.rand(count, 2, length) < share)


def _replacements(tokens: Tensor, similar: Tensor) -> Tensor:
    near = similar[tokens, torch.randint_like(tokens, similar.shape[1])]
    luck = torch.rand(tokens.shape, device=tokens.device) / _REPLACED
    wild = torch.where(luck < 0.4, torch.randint_like(tokens, len(similar)), near)
    return torch.where(luck < 1.5, wild, tokens)


def _next_picks(chunks: Tensor, future: Tensor) -> Tensor:
    """(B, 2, N) the first `future` token in which a gripper closes, and any that joins it."""
    closed = chunks[..., -1, CLOSED] > 0.5
    closes = future & closed & ~closed.roll(1, dims=2)
    since = closes.any(1, keepdim=True).cumsum(2).bool().cumsum(2)
    return closes & (since <= 2)


def _graded(future: Tensor, changed: Tensor, deciding: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """An index of each sample's tokens that teach most. Logits for all would be slow."""
    count, _, length = future.shape
    worth = 2 * future + 2 * deciding + 0.6 * changed + torch.rand_like(future, dtype=torch.float)
    chosen = worth.flatten(1).topk(min(_GRADED, 2 * length)).indices
    return torch.arange(count, device=future.device)[:, None], chosen // length, chosen % length


def transformer_losses(policy: Policy, batch: Batch, similar: Tensor) -> dict[str, Tensor]:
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
    surprises = functional.cross_entropy(
        logits.flatten(0, 1), tokens[graded].flatten(), reduction="none"
    ).view(len(tokens), -1)
    empty_handed = (batch.step_input.hands[..., -1] < 0.5).all(1).to(device)[:, None, None]
    pick_heatmap = sample_map(encoding.pick_heatmap, lowest_places(targets))[..., 0]
    misses = (net.vocabulary[inputs][..., POSITION] + net.offsets(hidden_state) - targets).abs()
    weights = (real & (index + 1 >= prefix[:, None, None]) & (inputs != MASK))[..., None] * (
        0.25 + (targets[..., 2] < NEAR_TABLE) * (1 + 2 * picks[..., None])
    )
    return {
        "tokens": surprises[future[graded]].mean(),
        "picks": surprises[deciding[graded]].sum() / len(tokens),
        "appeal": -_HEATMAP_WEIGHT * pick_heatmap[picks & empty_handed].sum() / len(tokens),
        "offsets": _OFFSET_WEIGHT * (misses.mean(-1) * weights).sum() / (weights.sum() + 1e-6),
        "length": 0.1 * functional.cross_entropy(net.length(encoding.summary).float(), lengths),
    }
