"""A trained stage policy."""

from typing import ClassVar, Literal

from pydantic import Field
from torch import nn

from foldback_core.types import (
    Hands,
    Observation,
)
from foldback_garments.recognition import recognise
from foldback_policy.manifests import PlanningInfo
from foldback_policy.network.admission import SizeRange, require_foldable
from foldback_policy.network.familiarity import FamiliarShapes, ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame, garment_xy
from foldback_policy.network.staged.conditioned import Conditioned
from foldback_policy.network.staged.landmark_frame import LandmarkFrame
from foldback_policy.network.staged.transformer import StageArchitecture, StageTransformer


class StagePolicyInfo(PlanningInfo):
    FILE = "policy.json"
    VERSION = 3

    version: Literal[3] = 3
    sizes: dict[str, SizeRange] = Field(description="Of each known category in training")
    familiar: dict[str, FamiliarShapes] = Field(description="Each other garment in training")
    architecture: StageArchitecture

    @property
    def garments(self) -> tuple[str, ...]:
        return (*self.sizes, *self.familiar)


class StagePolicy(nn.Module):
    """A `Backbone`."""

    INFO = StagePolicyInfo
    FRAME: ClassVar[type[GarmentFrame]] = LandmarkFrame
    STREAMS: ClassVar[int] = 2
    HAS_IDLE_TOKEN: ClassVar[bool] = True
    sees_held_cloth = False

    def __init__(self, info: StagePolicyInfo) -> None:
        super().__init__()
        self.info = info
        self.transformer = StageTransformer(info.architecture)

    def admit(self, observation: Observation, garment: str) -> LandmarkFrame:
        garment_xy(observation)
        if familiar := self.info.familiar.get(garment):
            box = GarmentFrame.around(observation)
            familiar.require(ShapeDescriptor.of(observation, box), garment)
            return LandmarkFrame.of_box(box)
        found = recognise(observation, garment)
        require_foldable(observation, found, self.info.sizes)
        return LandmarkFrame.recognised(found, observation.table)

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> Conditioned:
        assert isinstance(frame, LandmarkFrame)
        return Conditioned(self.transformer, frame, observation, hands, prefix)
