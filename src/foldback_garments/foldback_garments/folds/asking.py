"""The strategies that answer what a lab has asked for: a recipe, a size, or both."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, product

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.settings import FoldChoice
from foldback_garments.categories import Family
from foldback_garments.folds.creases import Strategy
from foldback_garments.folds.recipe import DEFAULT, Recipe, read_recipe
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import Outline

MOST_FOOTPRINT: dict[Family, float] = {"top": 0.30, "rectangle": 0.30, "pants": 0.40, "other": 0.40}
"""The share of its flat area that a garment may cover after the default fold."""
FIT_MARGIN = 0.015  # m by which a real fold may be larger than the ideal one
_DIVISIONS: dict[int, list[list[tuple[int, float]]]] = {
    1: [[]],
    2: [[(0, 1 / 2)], [(1, 1 / 2)]],
    3: [[(0, 1 / 3), (1, 1 / 3)], [(1, 1 / 3), (0, 1 / 3)]],
    4: [[(0, 1 / 2), (1, 1 / 4)], [(1, 1 / 2), (0, 1 / 4)]],
}
"""The ways to fold a side into so many panels: for each crease, its end and its share."""
_MOST_PANELS = 9
_ENDS = ("left", "right"), ("bottom", "top")


@cache
def _in_panels() -> Recipe:
    """Halves, thirds or quarters across, and likewise along, either first."""
    ways = {}
    for across, along in product(_DIVISIONS, repeat=2):
        # A way's mirror image counts too, so one order across is enough.
        for creases in product(_DIVISIONS[across][:1], _DIVISIONS[along]):
            first, second = (
                [{"flap": ends[end], "at": share} for end, share in own]
                for ends, own in zip(_ENDS, creases, strict=True)
            )
            for stages in (first + second, second + first):
                name = f"{across}x{along}-" + "-".join(str(stage["flap"]) for stage in stages)
                if 1 < across * along <= _MOST_PANELS:
                    ways[name] = {"name": name, "stages": ["sleeves", "hood", *stages]}
    return Recipe.parse({"name": "fit", "ways": list(ways.values())})


def recipe_for(asked: FoldChoice) -> Recipe:
    return _in_panels() if asked.fit and not asked.fold else read_recipe(asked.fold)


def strategies_for(outline: Outline, asked: FoldChoice, margin: float = 0.0) -> list[Strategy]:
    """Those of the recipe that end within the size, with `margin` to spare. Else `BAD_INPUT`."""
    strategies = strategies_of(outline, recipe_for(asked))
    if asked.fit is None:
        return strategies
    excess = {each: (each.size + margin - np.sort(asked.fit)).max() for each in strategies}
    if fitting := [each for each in strategies if excess[each] <= 0]:
        return fitting
    short, long = min(strategies, key=excess.__getitem__).size + margin
    raise bad_input(
        f"no fold of this {outline.category} fits {asked.fit[0]:g} by {asked.fit[1]:g} m; the "
        f"nearest needs {short + 0.005:.2f} by {long + 0.005:.2f} m"
    )


def counting(
    strategies: Sequence[Strategy], family: Family, asked: FoldChoice
) -> Iterator[Strategy]:
    """Those that count as the fold, in order. The default one must also be small enough.

    For a shape that none folds small enough, as a sock, all count.
    """
    if asked.fit or asked.fold not in ("", DEFAULT):
        return iter(strategies)
    compact = (each for each in strategies if each.footprint_share <= MOST_FOOTPRINT[family])
    if first := next(compact, None):
        return chain([first], compact)
    return iter(strategies)
