"""What the transformer is trained to do: restore masked and replaced tokens, and correct them."""

import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.examples import Batch
from foldback_policy.frame import NEAR_TABLE
from foldback_policy.model import Policy
from foldback_policy.perception import Sight
from foldback_policy.transformer import MASK

_REPLACED = 0.06
_NEIGHBOURS = 8
_OFFSET_WEIGHT = 150.0


def similar_tokens(vocabulary: Tensor) -> Tensor:
    """(codes, K): for each token, those that decode to nearly the same motion."""
    flat = vocabulary.flatten(1)
    return torch.cdist(flat, flat).topk(min(_NEIGHBOURS, len(flat)), largest=False).indices


def _masks(count: int, length: int) -> Tensor:
    """Every pattern that inference uses: everything, scattered tokens, spans of one arm, none."""
    kind = torch.rand(count, 1, 1)
    share = torch.where(kind < 0.15, 1.0, torch.where(kind > 0.7, 0.0, torch.rand(count, 1, 1)))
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


def transformer_losses(policy: Policy, batch: Batch, similar: Tensor) -> dict[str, Tensor]:
    net, device = policy.transformer, similar.device
    chunks, targets, lengths, prefix = (part.to(device) for part in batch[:4])
    with torch.no_grad():
        tokens = policy.tokenizer.encode(chunks)
    index = torch.arange(tokens.shape[2], device=device).expand_as(tokens)
    real = index < lengths[:, None, None]
    future = real & (index >= prefix[:, None, None])
    inputs = torch.where(future, _replacements(tokens, similar), tokens)
    inputs[future & _masks(len(tokens), tokens.shape[2]).to(device)] = MASK

    percept = net.perception(Sight(*(part.to(device) for part in batch.sight)))
    reading = net(inputs, lengths, prefix, percept)
    logits = net.queries(reading)[future] @ net.code_keys().T
    misses = (net.vocabulary[inputs][..., POSITION] + net.offsets(reading) - targets).abs()
    weights = (real & (index + 1 >= prefix[:, None, None]) & (inputs != MASK))[..., None] * (
        0.25 + (targets[..., 2] < NEAR_TABLE)
    )
    return {
        "tokens": functional.cross_entropy(logits.float(), tokens[future]),
        "offsets": _OFFSET_WEIGHT * (misses.mean(-1) * weights).sum() / (weights.sum() + 1e-6),
        "length": 0.1 * functional.cross_entropy(net.length(percept.summary).float(), lengths),
    }
