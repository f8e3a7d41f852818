"""The look before each Pick. One frame may show a thing that is not there, so it looks again."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.remedies.sight import require_cloth, require_garment, require_room
from foldback_core.run import Run
from foldback_core.types import ARMS, POSITION, Actions, KeyAction, Observation

SIGHTINGS = (ErrorCode.FOREIGN_OBJECT, ErrorCode.NO_GARMENT, ErrorCode.VIEW_BLOCKED)
"""The refusals that another frame may not bear out."""
_Result = TypeVar("_Result")


def confirmed(run: Run, check: Callable[[Observation], _Result]) -> _Result:
    """The result of `check`. If it refuses the first view, most of the method's looks decide."""
    passes = refusals = 0
    while True:
        try:
            result = check(run.observe())
        except FoldBackError as error:
            refusals += 1
            if error.code not in SIGHTINGS or 2 * refusals > run.task.method.looks:
                raise
        else:
            if (passes := passes + 1) > refusals:
                return result
        run.look_again()


def look_before(run: Run, actions: Actions, pick: KeyAction, arms: tuple[int, ...] = ARMS) -> None:
    """Raise unless the view shows cloth, and nothing else, where these arms are about to pick.

    A method that does not screen its picks may miss the garment, as the paper's does.
    """
    hands = zip(pick.arms, pick.steps, strict=True)
    picks = np.array([actions[step, arm, POSITION] for arm, step in hands if arm in arms])

    def check(view: Observation) -> None:
        require_garment(view)
        require_room(view, picks)
        if run.task.method.ranked:
            require_cloth(view, picks)

    confirmed(run, check)
