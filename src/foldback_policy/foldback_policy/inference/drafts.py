"""Token streams that are being filled in. Whatever is not masked is never touched."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldback_core.types import Array, KeyAction, Plan
from foldback_policy.inference.token_roles import Backbone, TokenModel
from foldback_policy.network.basics import MASK, STEPS_PER_TOKEN
from foldback_policy.network.frame import GarmentFrame


def tokens_touched(steps: int) -> int:
    """How many tokens the first `steps` steps reach into."""
    return -(-steps // STEPS_PER_TOKEN)


def window_tokens(key: KeyAction) -> slice:
    """I_k: the fewest tokens that cover a key action's window."""
    return slice(key.start // STEPS_PER_TOKEN, tokens_touched(key.stop))


def tokens_ahead(plan: Plan) -> Array:
    """(2, N) the tokens of which no step has been executed."""
    ahead = np.arange(plan.tokens.shape[1]) >= tokens_touched(plan.cursor)
    return np.broadcast_to(ahead, plan.tokens.shape)


def blank_plan(policy: Backbone, frame: GarmentFrame, length: int) -> Plan:
    shape, creases = (policy.STREAMS, length), frame.creases_from(0)
    tokens, confidence = np.zeros(shape, np.int64), np.zeros(shape)
    return Plan(np.zeros((0, 2, 8)), 0, 0, tokens, confidence, frame.pack(), creases)


@dataclass(frozen=True, eq=False)
class Drafts:
    """A batch of token streams, each (B, 2, N), filled in place."""

    tokens: Array
    confidence: Array

    @classmethod
    def masked(cls, plan: Plan, mask: Array, count: int) -> "Drafts":
        streams = np.where(mask, MASK, plan.tokens), plan.confidence
        return cls(*(np.repeat(stream[None], count, axis=0) for stream in streams))

    def fill(self, mask: Array, passes: int, draw: Callable[[Array], tuple[Array, Array]]) -> None:
        """Each pass draws every open token and keeps the most confident, on a cosine schedule.

        `draw` gives the K tokens of some open places, and their (K, codes) log-probabilities.
        """
        total = int((mask & (self.tokens[0] == MASK)).sum())
        quotas = total * np.cos(np.linspace(0, np.pi / 2, passes + 1)[1:])
        for remaining in sorted({int(quota) for quota in quotas} - {total}, reverse=True):
            drawn, log_p = draw(open_tokens := mask & (self.tokens == MASK))
            confidence = np.exp(log_p[np.arange(len(drawn)), drawn])
            ranks = confidence.reshape(len(open_tokens), -1).argsort(axis=1).argsort(axis=1)
            self.tokens[open_tokens] = np.where(ranks.ravel() < remaining, MASK, drawn)
            self.confidence[open_tokens] = confidence

    def distinct(self) -> "Drafts":
        rows = list({tokens.tobytes(): row for row, tokens in enumerate(self.tokens)}.values())
        return Drafts(self.tokens[rows], self.confidence[rows])

    def plans(self, model: TokenModel, old: Plan) -> Iterator[Plan]:
        """Decoded, each in place of `old`. Their executed steps are not yet put back."""
        for own in zip(model.decode(self.tokens), self.tokens, self.confidence, strict=True):
            yield replace(old, actions=own[0], tokens=own[1], confidence=own[2])


def with_past(new: Plan, old: Plan) -> Plan:
    new.actions[: old.cursor] = old.actions[: old.cursor]
    return new
