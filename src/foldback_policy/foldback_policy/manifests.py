"""What the manifest of every kind of policy says.

A model is a folder of JSON manifests, each with its weights in a `.safetensors` file of the same
name. A missing, misshapen or non-finite tensor is refused. A policy's manifest has `version`, its
first `garment`, its `ingest` settings, the `orders` of key actions in training, `architecture` and
`provenance`. Each kind adds to those:

- `policy.json` of version 1 is a step policy. It has the `familiar` ranges and silhouettes.
- Version 3 reads landmarks and clouds, and is no longer trained. It has the `sizes` of each
  category that it folds, and what is `familiar` of each other garment.
- Version 4 is told the creases. It has the keys of version 3, and the recipe that was `taught` for
  each garment, if any. `overshoots` is how much too far each hand would lay a flap, as `learn`
  found in one cell. `train` starts again from 0.
- `dp3.json`, `skil.json` and `joint.json` are baselines, with the keys of version 1. The first two
  add `most_steps`, and SKIL its `vision_model`. `sees_held_cloth` says whether training showed
  carries.

`monitor.json` has `version`, the `crop` in the gripper's frame, `points`, `width`, `threshold` and
`provenance`. Its version 2 adds `sighted`, for a monitor that reads heights and the line of sight.
A folder with no monitor uses the shipped one.
"""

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
