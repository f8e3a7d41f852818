"""What the manifest of every kind of policy says."""

from typing import Literal

from pydantic import Field

from foldback_core.settings import IngestSettings
from foldback_learn.manifest import Manifest
from foldback_policy.network.admission import SizeRange
from foldback_policy.network.familiarity import FamiliarShapes

Order = tuple[tuple[Literal["pick", "place"], tuple[int, ...]], ...]


class PlanningInfo(Manifest):
    garment: str
    ingest: IngestSettings
    orders: tuple[Order, ...] = Field(
        (), description="The sequences of key actions in training. With none, any will do"
    )
    provenance: dict[str, str | int | float] = Field(description="How it was trained")

    @property
    def garments(self) -> tuple[str, ...]:
        """Those that the policy folds."""
        return (self.garment,)


class TrainedInfo(PlanningInfo):
    """Of a policy that knows its one garment by its box and silhouette."""

    familiar: FamiliarShapes
    sees_held_cloth: bool = Field(
        True, description="Whether training showed carries. If not, one goes by the view before it"
    )


class StagedInfo(PlanningInfo):
    """Of a policy whose every stage is one Pick and one Place, and which folds many garments."""

    FILE = "policy.json"

    sizes: dict[str, SizeRange] = Field(description="Of each known category in training")
    familiar: dict[str, FamiliarShapes] = Field(description="Each other garment in training")

    @property
    def garments(self) -> tuple[str, ...]:
        return (*self.sizes, *self.familiar)
