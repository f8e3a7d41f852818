"""What the operator is asked to do."""

from dataclasses import dataclass
from typing import Literal

from foldback_core.types import ARM_NAMES, ARMS, LEFT

_AHEAD = {"near": 0.5, "middle": 0.68, "far": 0.86}
_ASIDE = {"inner": 0.12, "outer": 0.34}
_SHOWN = (
    (("far", "outer", 0.10), ("near", "inner", 0.10)),
    (("far", "inner", 0.10), ("near", "outer", 0.30)),
    (("far", "inner", 0.30), ("middle", "outer", 0.10)),
    (("middle", "outer", 0.30), ("far", "outer", 0.10)),
    (("near", "outer", 0.10), ("far", "inner", 0.10)),
    (("near", "outer", 0.30), ("far", "inner", 0.30)),
    (("near", "inner", 0.10), ("far", "outer", 0.30)),
    (("middle", "outer", 0.10), ("middle", "outer", 0.30)),
    (("far", "outer", 0.30), ("near", "outer", 0.10)),
    (("middle", "inner", 0.20), ("middle", "inner", 0.20)),
)

_BOARD_POSES = (
    (("middle", "inner", 0.25), "facing the camera"),
    (("far", "inner", 0.25), "turned 25 degrees to the left"),
    (("far", "outer", 0.20), "turned 25 degrees to the right"),
    (("middle", "outer", 0.30), "tipped 25 degrees up"),
    (("far", "inner", 0.35), "tipped 25 degrees down"),
    (("middle", "inner", 0.35), "rolled 30 degrees one way"),
    (("far", "outer", 0.30), "rolled 30 degrees the other way"),
)

_Place = tuple[float, float, float]


@dataclass(frozen=True)
class Step:
    """One request. The places are rough: only the encoders' readings enter the calibration."""

    kind: Literal["clear", "show", "board", "touch"]
    text: str
    places: dict[int, _Place]
    """By arm, the fingertips' x and y in `base` and their height above the table."""


def _place(arm: int, ahead: str, aside: str, height: float) -> _Place:
    return _AHEAD[ahead], _ASIDE[aside] * (1 if arm == LEFT else -1), height


def _words(arm: int, place: _Place) -> str:
    x, y, _ = (round(100 * value) for value in place)
    return f"{x} cm ahead of the torso's centre and {abs(y)} cm to its {ARM_NAMES[arm]}"


def _show(number: int) -> Step:
    places = {arm: _place(arm, *spot) for arm, spot in enumerate(_SHOWN[number])}
    lines = [
        f"  {ARM_NAMES[arm]} hand: {_words(arm, place)}, {100 * place[2]:.0f} cm above the table"
        for arm, place in places.items()
    ]
    first = f"Pose {number + 1} of {len(_SHOWN)}. Fingers downward, guide the hands to roughly"
    return Step("show", "\n".join([first, *lines, "Let go, and step out of view."]), places)


def _board(arm: int, number: int) -> Step:
    side, (spot, turn) = ARM_NAMES[arm], _BOARD_POSES[number]
    place = _place(arm, *spot)
    fix = (
        f"Fix the board to the {side} hand, by its fingers or by tape, so that it cannot shift. "
        "Guide the other arm aside.\n"
    )
    text = (
        f"Pose {number + 1} of {len(_BOARD_POSES)}. Guide the {side} hand to roughly "
        f"{_words(arm, place)}, {100 * place[2]:.0f} cm above the table, with the board {turn}. "
        "Let go."
    )
    return Step("board", text if number else fix + text, {arm: place})


def _touch(arm: int) -> Step:
    place = _place(arm, "middle", "inner", 0.0)
    text = f"Rest both bare {ARM_NAMES[arm]} fingertips lightly on the table, {_words(arm, place)}."
    return Step("touch", text, {arm: place})


CLEAR = Step(
    "clear",
    "Clear the table and open both grippers. Squeeze the cuffs to guide the arms up and aside, "
    "so that they hide none of the table. Step out of the camera's view.",
    {},
)
SHOW = tuple(_show(number) for number in range(len(_SHOWN)))
BOARD = tuple(_board(arm, number) for arm in ARMS for number in range(len(_BOARD_POSES)))
TOUCH = tuple(_touch(arm) for arm in ARMS)


def without_baxter(text: str) -> str:
    """A request for a robot that has neither cuffs nor a torso."""
    text = text.replace("Squeeze the cuffs to guide", "Guide or jog")
    return text.replace("the torso's centre", "the origin of base")
