"""The demonstrator's examples. It needs only outlines, so no cloth is simulated or drawn."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from foldback_core.cell import TABLE_Z
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import POSITION, Actions, Array
from foldback_garments.outline import Outline
from foldback_garments.routes.choice import MOST_DRAGS, easiest_first, follow
from foldback_garments.routes.goals import Laid, StageGoal, on_table
from foldback_garments.routes.moves import Move
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes
from foldback_garments.routes.router import Reached, Router
from foldback_learn.distributed import rank
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_policy.training.examples import VERSIONS, Examples, example_of
from foldback_policy.training.practice import draw_task

_GARMENTS_IN_A_FILE = 100
_ANY_WAY_SHARE = 0.3  # of the garments, which are also folded in a way that is not the easiest
_TABLE = np.array([0, 0, TABLE_Z])
_AT_HOME = hands_at(HOME, np.zeros(2))


def _actions(garment: Laid, move: Move, tips: Array, rng: np.random.Generator) -> Actions:
    ends = {
        arm: Ends(np.array([*on_table(garment, pick), PICK_Z]), on_table(garment, move.apply(pick)))
        for arm, pick in move.picks(rng).items()
    }
    return move.actions(tips, ends, searched_shapes())


def _examples(given: Sequence[Outline], rng: np.random.Generator) -> list[Examples]:
    """Of every stage that the demonstrator tried on one garment, in reach or not."""
    garment, strategies = draw_task(given, rng)
    router, found = Router(garment), dict[bytes, list[Examples]]()

    def solve(goal: StageGoal, last: Reached | None) -> Reached | None:
        reached, tips = (
            router.solve(goal, last),
            (last.end.hands if last else _AT_HOME)[:, POSITION],
        )
        lines = (np.array([flap.point, flap.outward]).tobytes() for flap in goal.flaps)
        if (name := b"".join([goal.shape.wkb, *lines])) not in found:
            moves = [reached.move] * VERSIONS if reached else []
            versions = [_actions(garment, move, tips, rng) for move in moves]
            found[name] = example_of(garment, goal, versions, tips, _TABLE)
        return reached

    next(easiest_first(garment, strategies, solve), None)
    if rng.random() < _ANY_WAY_SHARE:
        follow(garment, strategies[rng.integers(len(strategies))], MOST_DRAGS, solve)
    return [example for examples in found.values() for example in examples]


def demonstrated(garments: int, seed: int, folder: Path, given: Sequence[Outline] = ()) -> Examples:
    """The stages of so many garments. Those that are in `folder` already are read from it."""
    parts = []
    for first in tqdm(range(0, garments, _GARMENTS_IN_A_FILE), "practice", disable=rank() > 0):
        if not (path := folder / f"practice-{seed}-{first}.safetensors").exists():
            rng = np.random.default_rng([seed, first])
            count = min(_GARMENTS_IN_A_FILE, garments - first)
            made = [example for _ in range(count) for example in _examples(given, rng)]
            write_arrays(path, Examples.joined(made)._asdict())
        parts.append(Examples(**read_arrays(path, "file of examples")))
    return Examples.joined(parts)
