"""What is put on the simulated table, and what goes wrong there."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from foldback_core.settings import Settings

_Metres = Annotated[float, Field(ge=0.1, le=1.0)]
Physics = Literal["xpbd", "mujoco"]


class Scene(Settings):
    """One simulated trial. The seed draws whatever is not given."""

    garment: str = Field("towel", max_length=100, description="The garment's category")
    seed: int = Field(0, ge=0, lt=2**63, description="Draws the garment, colours, noise and faults")
    slip: Literal["none", "one", "two"] = Field(
        "none", description="Corners made to slip in the first two-handed lift"
    )
    drop: Literal["none", "one", "two"] = Field(
        "none", description="Corners made to drop after that lift, early in the carry"
    )
    size: tuple[_Metres, _Metres] | None = Field(
        None, description="Width and length of the flat outline, m"
    )
    rotate: float | None = Field(
        None, ge=-360, le=360, description="Turn from the category's usual pose, degrees"
    )
    start: Literal["flat", "wrinkled"] = Field("flat", description="How the cloth lies at first")
    cut: Literal["usual", "unusual"] = Field(
        "usual", description="Proportions and fabric from within the training ranges, or beyond"
    )
    physics: Physics = Field("xpbd", description="The cloth engine")
    faults: bool = Field(True, description="Natural grasp failures")
    bad_spots: bool = Field(True, description="Among those, hidden spots that always fail")
    camera: Literal["usual", "moved", "wide"] = Field(
        "usual", description="Where Flat'n'Fold's stands, 40 cm from there, or above the table"
    )

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that one's draws never shift another's."""
        return np.random.default_rng([self.seed, *purpose.encode()])
