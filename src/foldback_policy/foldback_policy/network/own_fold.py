"""What the backbones share that cannot be told a fold's creases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from torch import nn

from foldback_core.errors import bad_input
from foldback_core.settings import Task
from foldback_core.types import Observation
from foldback_garments.folds.recipe import DEFAULT
from foldback_policy.network.frame import GarmentFrame


def require_own_fold(task: Task) -> None:
    if task.fit or task.fold not in ("", DEFAULT):
        raise bad_input(
            "this model knows only the fold that it learned, and cannot be asked for another "
            "or for a size; use the shipped policy, or train one of today's format"
        )


class OwnFold(nn.Module, ABC):
    """A backbone that knows only the fold that it learned."""

    @abstractmethod
    def admit(self, observation: Observation, garment: str) -> GarmentFrame:
        """The frame of the garment as it first lies, or an error that says why it is refused."""

    def require_fold(self, task: Task) -> None:
        require_own_fold(task)

    def frames(self, observation: Observation, task: Task) -> Iterator[GarmentFrame]:
        yield self.admit(observation, task.garment)
