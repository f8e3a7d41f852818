"""What generation and repair ask of a backbone. Tokens are (B, streams, N), and may be masked."""

from typing import ClassVar, Protocol

from foldback_core.types import Actions, Array, Hands, Observation
from foldback_policy.manifests import TrainedInfo
from foldback_policy.network.frame import GarmentFrame


class TokenModel(Protocol):
    """A backbone, given one observation."""

    @property
    def code_places(self) -> Array:
        """(codes, 2) x and y in `base` of each token's lowest step, where it would pick."""

    def length(self) -> int:
        """The likeliest number of tokens in a plan."""

    def log_probabilities(self, tokens: Array, where: Array) -> Array:
        """(K, codes) for the K places of `where`."""

    def decode(self, tokens: Array) -> list[Actions]: ...

    def encode(self, actions: Actions) -> Array:
        """(streams, N) tokens."""


class Backbone(Protocol):
    STREAMS: ClassVar[int]
    """One for each arm, or one for both."""

    @property
    def info(self) -> TrainedInfo: ...

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> TokenModel:
        """`prefix` is how many tokens are already executed."""
