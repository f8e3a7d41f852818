"""The landmark net on disk."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from foldback_core.settings import Settings
from foldback_garments.recognition.network import LandmarkNet
from foldback_learn.manifest import Manifest
from foldback_learn.model_files import load_weights, reading_model

SHIPPED = Path(__file__).parent / "model"


class LandmarkRecipe(Settings):
    """How the net is trained. The shipped one saw hoodies only in the last third of its steps."""

    width: int = Field(64, ge=4, le=512, description="Features at each node of the edge")
    examples: int = Field(20000, ge=1, le=10**6, description="Clouds that are made and traced")
    scenes: int = Field(500, ge=0, le=10**6, description="Garments that the simulated cell shows")
    steps: int = Field(18000, ge=1, le=10**8)
    batch: int = Field(16, ge=1, le=4096)
    learning_rate: float = Field(4e-3, gt=0)
    seed: int = Field(0, ge=0)


class LandmarkInfo(Manifest):
    FILE: ClassVar[str] = "landmarks.json"

    recipe: LandmarkRecipe
    real_outlines: int = Field(ge=0, description="How many outline files it learned from")
    photographs: int = Field(0, ge=0, description="How many masks of photographs it learned from")
    digest: str = Field(description="Of the recipe, those outlines and those masks")
    credit: str = Field("", description="Whose those outlines and photographs are")


@cache
def load_net(folder: Path = SHIPPED) -> LandmarkNet:
    """Raises BAD_MODEL. Each folder is read once."""
    with reading_model(folder):
        info = LandmarkInfo.read(folder)
        net = LandmarkNet(info.recipe.width)
        load_weights(folder, info, net)
    return net
