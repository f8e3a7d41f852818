"""Which trials stand behind each row of the results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foldback_core.types import GARMENTS

OUTSIDE = ("arm_meshes", "photos", "outline")
"""The flags whose data is not in the repository. A row sets one to `GIVEN`."""
GIVEN = "given"
DRAWN = "drawn"
"""A flag with this value is drawn by each seed, from its range in `_RANGES`."""
_RANGES: dict[str, tuple[Any, Any]] = {
    "rotate": (-180.0, 180.0),  # degrees
    "size": ((0.70, 0.66), (0.88, 0.76)),  # an adult's T-shirt, m
}
FIT = (0.26, 0.32)  # m
DEPTHS = ("sharp", "blended", "patchy")
PAPER_METHODS = ("foldback-paper", "no-recovery", "mgp-long")
_TOWELS_AND_TSHIRTS = ("towel", "tshirt")


@dataclass(frozen=True)
class Row:
    """Trials on consecutive seeds, which take the garments in turn."""

    first_seed: int
    trials: int
    garments: tuple[str, ...] = GARMENTS
    flags: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the scene, and `method`, `put_aside` and `clear_clutter`."""
    paper_metrics: bool = False

    @property
    def needs(self) -> list[str]:
        return [name for name in OUTSIDE if self.flags.get(name) == GIVEN]

    def flags_of(self, seed: int) -> dict[str, Any]:
        """All that one trial is given, in plain JSON values that hold no machine's path."""
        flags = {"garment": self.garments[(seed - self.first_seed) % len(self.garments)]}
        flags |= self.flags
        for name in (name for name, value in flags.items() if value == DRAWN):
            drawn = np.random.default_rng(seed).uniform(*_RANGES[name])
            flags[name] = np.round(drawn, 3).tolist()
        return flags


def _meshed(first_seed: int, depth: str) -> Row:
    flags = {"depth": depth, "arm_meshes": GIVEN, "photos": GIVEN}
    return Row(first_seed, 48, ("towel", "pants", "tshirt"), flags)


ROWS = {
    "six": Row(940_000, 300),
    "scripted": Row(940_000, 204, flags={"method": "scripted"}),
    **{
        name: Row(940_000, 180, flags={"method": name}, paper_metrics=True)
        for name in PAPER_METHODS
    },
    "paper-slip": Row(
        901_000, 50, ("towel",), {"method": "foldback-paper", "slip": "one"}, paper_metrics=True
    ),
    "more-categories": Row(932_000, 51, ("hoodie", "sleeveless", "skirt")),
    "real-outlines": Row(903_000, 51, ("other",), {"outline": GIVEN}),
    "thirds": Row(904_000, 50, _TOWELS_AND_TSHIRTS, {"fold": "thirds"}),
    "fit": Row(905_000, 50, ("tshirt",), {"fit": list(FIT), "size": DRAWN}),
    "own-recipe": Row(906_000, 50, _TOWELS_AND_TSHIRTS, {"fold": "sides-to-middle.yaml"}),
    "stiff": Row(907_000, 50, ("towel",), {"size": [0.5, 0.9], "bending": 0.019}),
    "turned": Row(938_000, 54, flags={"rotate": DRAWN, "recognise": True}),
    "mujoco": Row(909_000, 20, ("tshirt",), {"physics": "mujoco"}),
    **{f"meshes-{depth}": _meshed(910_000 + 100 * i, depth) for i, depth in enumerate(DEPTHS)},
    "heaps": Row(911_000, 120, flags={"start": "crumpled", "recognise": True}),
    "put-aside": Row(940_000, 102, flags={"put_aside": True}),
    "visitor-before": Row(913_000, 50, flags={"visitor": "before"}),
    "visitor-during": Row(913_100, 50, flags={"visitor": "during"}),
    "visitor-after": Row(913_200, 50, flags={"visitor": "after", "put_aside": True}),
    "visitor-heaps": Row(913_300, 50, flags={"visitor": "during", "start": "crumpled"}),
    "clutter": Row(922_000, 100, flags={"clutter": 3}),
    "clutter-aside": Row(922_100, 50, flags={"clutter": 3, "put_aside": True}),
    "clutter-heaps": Row(922_200, 50, flags={"clutter": 3, "start": "crumpled"}),
    "clutter-clear": Row(922_300, 50, flags={"clear_clutter": 3}),
}
