"""What is put on the simulated table, and what goes wrong there."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from foldback_core.settings import FoldChoice, Method, Task
from foldback_core.types import AUTO, GARMENTS
from foldback_garments.outline_file import read_outline

MIXED = "mixed"
"""In place of a category: the seed draws one for each garment."""
MOST_PILED = 10
_Metres = Annotated[float, Field(ge=0.1, le=1.3)]
Physics = Literal["xpbd", "mujoco"]
DepthKind = Literal["sharp", "blended", "patchy"]


class Scene(FoldChoice):
    """One simulated trial, and the fold that is asked for. The seed draws whatever is not given."""

    garment: str = Field("towel", max_length=100, description="The garment's category, or mixed")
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
    outline: str = Field(
        "", description="An outline file to simulate, or a folder of them to take in turn"
    )
    bending: float | None = Field(None, ge=0.005, le=0.05, description="The bending length, m")
    friction: float | None = Field(None, ge=0.05, le=2, description="The friction on the table")
    rotate: float | None = Field(
        None, ge=-360, le=360, description="Turn from the category's usual pose, degrees"
    )
    start: Literal["flat", "wrinkled", "crumpled"] = Field(
        "flat", description="How the cloth lies at first"
    )
    cut: Literal["usual", "unusual"] = Field(
        "usual", description="Proportions and fabric from within the training ranges, or beyond"
    )
    physics: Physics = Field("xpbd", description="The cloth engine")
    faults: bool = Field(True, description="Natural grasp failures")
    bad_spots: bool = Field(True, description="Among those, hidden spots that always fail")
    camera: Literal["usual", "moved", "wide", "overhead"] = Field(
        "wide", description="Flat'n'Fold's place, 40 cm from it, high in front, or straight above"
    )
    robot: str = Field("baxter", description="A shipped robot's name, or a cell file that has one")
    source: Literal["topic", "depth"] = Field(
        "topic", description="Across ROS nodes, the camera sends clouds, or depth and colour images"
    )
    arm_meshes: str = Field(
        "", description="A URDF to draw the arms from. Without it the seed varies the hands' shape"
    )
    depth: DepthKind | None = Field(
        None, description="Holes at edges, flying pixels, or no depth on the dark and the shiny"
    )
    photos: str = Field(
        "", description="A folder of photographs with masks, for the table's surface and the print"
    )
    clutter: int = Field(0, ge=0, le=20, description="How many other things lie on the table")
    visitor: Literal["none", "before", "during", "after"] = Field(
        "none", description="When a person's arm reaches in: before, during or after the fold"
    )
    recognise: bool = Field(False, description="Do not tell the fold the garment's category")
    pile: int = Field(
        0,
        ge=0,
        le=MOST_PILED,
        description="So many garments lie in a pile, on a table with room for it",
    )
    table_seed: int | None = Field(
        None, ge=0, lt=2**63, description="Draws the table, if `seed` is not to"
    )

    @property
    def asked(self) -> str:
        """The garment as the fold is told it."""
        return AUTO if self.recognise or self.garment == MIXED else self.garment

    def task(self, method: Method, put_aside: bool = False) -> Task:
        asked = {"garment": self.asked, "fold": self.fold, "fit": self.fit}
        return Task.parse(asked | {"method": method, "put_aside": put_aside})

    @field_validator("arm_meshes", "photos")
    @classmethod
    def _absolute(cls, path: str) -> str:
        """Workers and nodes may have another working directory."""
        return path and str(Path(path).expanduser().absolute())

    @model_validator(mode="before")
    @classmethod
    def _category_of_the_outline(cls, values: Any) -> Any:
        if not (isinstance(values, dict) and values.get("outline")):
            return values
        if values.get("size"):
            raise ValueError("an outline file has a size of its own: give size or outline")
        path = Path(values["outline"]).absolute()
        category = {} if path.is_dir() else {"garment": read_outline(path).category}
        return values | category | {"outline": str(path)}

    @model_validator(mode="after")
    def _piles_need_xpbd(self) -> Self:
        if self.pile and self.physics != "xpbd":
            raise ValueError("only the physics xpbd simulates a pile")
        return self

    def garments(self) -> list["Scene"]:
        """A scene for each garment: itself, or those of its pile from the bottom up."""
        rng, count = self.random("pile"), max(self.pile, 1)
        mixed = np.resize(rng.permutation(GARMENTS), count).tolist()
        names = mixed if self.garment == MIXED else [self.garment] * count
        seeds = rng.integers(2**62, size=count).tolist() if self.pile else [self.seed]
        table = self.seed if self.table_seed is None else self.table_seed
        updates = ({"garment": n, "seed": s} for n, s in zip(names, seeds, strict=True))
        return [self.model_copy(update=each | {"table_seed": table}) for each in updates]

    def followed_by(self, garment: str = "", start: str = "") -> "Scene":
        """The next seed's garment on the same table, of this category and start unless given."""
        table = self.seed if self.table_seed is None else self.table_seed
        values = self.model_dump() | {"seed": self.seed + 1, "table_seed": table}
        if garment not in ("", self.garment):
            values |= {"garment": garment, "size": None, "outline": ""}
        return self.parse(values | {"start": start or self.start}, "the next garment")

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that one's draws never shift another's."""
        return np.random.default_rng([self.seed, *purpose.encode()])
