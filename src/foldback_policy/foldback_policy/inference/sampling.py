"""Filling in masked tokens. Whatever is not masked is never touched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foldback_core.settings import Method
from foldback_core.types import Array, KeyAction
from foldback_policy.inference.steering import Retry, toward_likeliest
from foldback_policy.inference.token_roles import TokenModel
from foldback_policy.network.tokenizer import STEPS_PER_TOKEN
from foldback_policy.network.transformer import MASK

_GREEDY_PASSES = 8


@dataclass(frozen=True, eq=False)
class TokenBatch:
    """A batch of token streams, each (B, 2, N), filled in place."""

    tokens: Array
    confidence: Array

    @classmethod
    def masked(cls, tokens: Array, confidence: Array, mask: Array, count: int) -> "TokenBatch":
        streams = np.where(mask, MASK, tokens), confidence
        return cls(*(np.repeat(stream[None], count, axis=0) for stream in streams))


def pick_tokens(keys: Sequence[KeyAction]) -> list[tuple[int, int]]:
    """The arm and index of each token in which a gripper closes, in time order."""
    return [
        (arm, step // STEPS_PER_TOKEN)
        for key in keys
        if key.kind == "pick"
        for arm, step in zip(key.arms, key.steps, strict=True)
    ]


class Sampler:
    def __init__(self, model: TokenModel, method: Method, rng: np.random.Generator) -> None:
        self._model, self._method, self._rng = model, method, rng

    def fill(
        self,
        drafts: TokenBatch,
        mask: Array,
        picks: Sequence[tuple[int, int]],
        retries: Mapping[tuple[int, int], Retry] | None = None,
    ) -> None:
        """Fill the (2, N) `mask` of every draft, by the method's sampler."""
        if not self._method.pick_first:
            self._iterate(drafts, mask, self._method.iterations, greedy=False)
            return
        for pick in picks:
            if mask[pick]:
                self._draw_pick(drafts, pick, (retries or {}).get(pick))
        self.fill_greedily(drafts, mask)

    def _log_probabilities(self, tokens: Array, where: Array) -> Array:
        """Streams start out alike and often draw alike, so each distinct one is read only once."""
        firsts: dict[bytes, int] = {}
        twins = [firsts.setdefault(draft.tobytes(), index) for index, draft in enumerate(tokens)]
        distinct, rows = np.unique(twins, return_inverse=True)
        log_p = self._model.log_probabilities(tokens[distinct], where[distinct])
        if len(distinct) == len(tokens):
            return log_p
        return log_p.reshape(len(distinct), -1, log_p.shape[1])[rows].reshape(-1, log_p.shape[1])

    def _draw(self, logits: Array) -> Array:
        return (logits / self._method.temperature + self._rng.gumbel(size=logits.shape)).argmax(1)

    def _draw_pick(self, drafts: TokenBatch, pick: tuple[int, int], retry: Retry | None) -> None:
        where = np.zeros(drafts.tokens.shape, bool)
        where[:, *pick] = True
        logits = log_p = self._log_probabilities(drafts.tokens, where)
        if self._method.steer_picks and retry:
            logits = retry.steer(log_p, self._model.code_places, self._method.exclusion_radius)
        elif self._method.steer_picks:
            logits = toward_likeliest(log_p, self._model.code_places)
        drafts.tokens[where] = drawn = self._draw(logits)
        drafts.confidence[where] = np.exp(log_p[np.arange(len(drawn)), drawn])

    def fill_greedily(self, drafts: TokenBatch, mask: Array) -> None:
        leading = self._model.leading(mask.shape[1])
        self._iterate(drafts, mask & leading, _GREEDY_PASSES, greedy=True)
        self._iterate(drafts, mask & ~leading, 1, greedy=True)

    def _iterate(self, drafts: TokenBatch, mask: Array, passes: int, greedy: bool) -> None:
        """Each pass draws every open token and keeps the most confident, on a cosine schedule."""
        total = int((mask & (drafts.tokens[0] == MASK)).sum())
        quotas = total * np.cos(np.linspace(0, np.pi / 2, passes + 1)[1:])
        for remaining in sorted({int(quota) for quota in quotas} - {total}, reverse=True):
            open_tokens = mask & (drafts.tokens == MASK)
            if greedy:
                log_p = self._log_probabilities(drafts.tokens, open_tokens)
            else:
                log_p = self._model.parallel_odds(drafts.tokens, open_tokens, self._rng)
            drawn = log_p.argmax(axis=1) if greedy else self._draw(log_p)
            confidence = np.exp(log_p[np.arange(len(drawn)), drawn])
            ranks = confidence.reshape(len(open_tokens), -1).argsort(axis=1).argsort(axis=1)
            drafts.tokens[open_tokens] = np.where(ranks.ravel() < remaining, MASK, drawn)
            drafts.confidence[open_tokens] = confidence


def held_probabilities(model: TokenModel, tokens: Array, where: Array, hide: bool) -> Array:
    """(B, 2, N) the probability of each token of `where`, with those hidden or in view; else 1."""
    where = np.broadcast_to(where, tokens.shape)
    log_p = model.log_probabilities(np.where(where & hide, MASK, tokens), where)
    probabilities = np.ones(tokens.shape)
    probabilities[where] = np.exp(log_p[np.arange(len(log_p)), tokens[where]])
    return probabilities
