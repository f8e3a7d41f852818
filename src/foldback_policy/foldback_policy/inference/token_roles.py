"""What generation and repair ask of a backbone. Tokens are (B, streams, N), and may be masked."""

from collections.abc import Iterator
from typing import ClassVar, Protocol

import numpy as np

from foldback_core.settings import Task
from foldback_core.types import Actions, Array, Hands, Observation
from foldback_policy.manifests import PlanningInfo
from foldback_policy.network.frame import GarmentFrame


class TokenModel(Protocol):
    """A backbone, given one observation."""

    @property
    def code_places(self) -> Array:
        """(codes, 2) x and y in `base` of each token's lowest step, where it would pick."""

    def lengths(self) -> list[int]:
        """The numbers of tokens that a plan may have, the likeliest first."""

    def leading(self, count: int) -> Array:
        """(count,) the places in a stream whose tokens bear on the odds of others."""

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        """(K, codes) for the K places of `where`."""

    def parallel_odds(self, tokens: Array, where: Array, rng: np.random.Generator) -> Array:
        """The same, for masked places that are all to be drawn at once."""

    def decode(self, tokens: Array) -> list[Actions]: ...

    def encode(self, actions: Actions) -> Array:
        """(streams, N) tokens."""


class Backbone(Protocol):
    STREAMS: ClassVar[int]
    """One for each arm, or one for both."""
    FRAME: ClassVar[type[GarmentFrame]]
    """What a plan's `context` unpacks to."""
    HAS_IDLE_TOKEN: ClassVar[bool]
    """Whether the token in which an arm would pick says if it does so at all."""

    @property
    def info(self) -> PlanningInfo: ...

    @property
    def sees_held_cloth(self) -> bool:
        """Whether a view of hanging cloth tells it anything. If not, a carry goes on as planned."""

    def require_fold(self, task: Task) -> None:
        """Raise `BAD_INPUT` if the task asks for a fold that it could never make."""

    def frames(self, observation: Observation, task: Task) -> Iterator[GarmentFrame]:
        """For each way of folding the garment, the best first; or an error that says why not."""

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> TokenModel:
        """`prefix` is how many tokens are already executed."""
