"""The policy of a model of format 3, which reads landmarks and clouds and is told no creases."""

from typing import ClassVar, Literal

from foldback_core.types import (
    Hands,
    Observation,
)
from foldback_garments.recognition import recognise
from foldback_policy.manifests import StagedInfo
from foldback_policy.network.admission import require_foldable
from foldback_policy.network.familiarity import ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame, garment_xy
from foldback_policy.network.landmarks.conditioned import Conditioned
from foldback_policy.network.landmarks.frame import LandmarkFrame
from foldback_policy.network.landmarks.transformer import StageArchitecture, StageTransformer
from foldback_policy.network.own_fold import OwnFold


class LandmarkPolicyInfo(StagedInfo):
    VERSION = 3

    version: Literal[3] = 3
    architecture: StageArchitecture


class LandmarkPolicy(OwnFold):
    """A `Backbone`."""

    INFO = LandmarkPolicyInfo
    FRAME: ClassVar[type[GarmentFrame]] = LandmarkFrame
    STREAMS: ClassVar[int] = 2
    HAS_IDLE_TOKEN: ClassVar[bool] = True
    sees_held_cloth = False

    def __init__(self, info: LandmarkPolicyInfo) -> None:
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
