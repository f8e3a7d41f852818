"""A recipe: the creases of each stage of a fold, as data. `strategies` lays them on an outline."""

import reprlib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from foldback_core.errors import bad_input
from foldback_core.formats.yaml_files import as_text, read_yaml
from foldback_core.settings import Settings
from foldback_garments.categories import CATEGORIES, LANDMARKS

DEFAULT = "quarters"
_SHIPPED = Path(__file__).with_name("recipes")
_MOST_BYTES = 100_000
MOST_STAGES = 8
_MOST_WAYS = 64
_KNOWN_LANDMARKS = {name for names in LANDMARKS.values() for name in names}
_PARTS = ("sleeves", "hood")
_PROBLEMS = {
    "extra_forbidden": "there is no such key",
    "missing": "it is missing",
    "too_short": "it is empty",
    "too_long": "it has too many entries",
    "tuple_type": "it must be a list",
}


def _share(value: Any) -> float:
    text = str(value)[:40] if isinstance(value, str | int | float) else reprlib.repr(value)
    over, _, under = text.partition("/")
    try:
        share = float(over) / float(under or 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"{text} is not a share, such as 0.25 or 1/3") from None
    if not 0 <= share <= 1:
        raise ValueError(f"the share {text} is not between 0 and 1")
    return share


def _is_a_name(value: Any) -> bool:
    return isinstance(value, str) and value[:1].isalpha()


def _point(value: Any) -> tuple[str, ...] | tuple[float, float]:
    parts = list(value) if isinstance(value, list | tuple) else [value]
    if parts and all(map(_is_a_name, parts)):
        if unknown := [name for name in parts if name not in _KNOWN_LANDMARKS]:
            raise ValueError(f"no garment has a landmark {unknown[0][:40]!r}")
        return tuple(parts)
    if len(parts) != 2:
        raise ValueError("a point is a landmark, a list of landmarks, or two shares: [x, y]")
    return _share(parts[0]), _share(parts[1])


def _point_or_share(value: Any) -> Any:
    return _point(value) if isinstance(value, list | tuple) or _is_a_name(value) else _share(value)


PointValue: TypeAlias = tuple[str, ...] | tuple[float, float]
"""The mean of some landmarks as they lay flat, or shares of the box from its left and bottom."""
Point: TypeAlias = Annotated[PointValue, BeforeValidator(_point)]
Side: TypeAlias = Literal["left", "right", "bottom", "top"]


class CreaseRule(Settings):
    """One crease: either a `flap` and where it turns, or a point to `bring` to another."""

    flap: Side | None = Field(None, description="The side that turns over")
    at: Annotated[float | PointValue, BeforeValidator(_point_or_share)] | None = Field(
        None, description="A point on the crease, or the flap's share of the box"
    )
    toward: Point | None = Field(None, description="A second point, if it is not to run straight")
    bring: Point | None = None
    to: Point | None = None
    part: float = Field(1, gt=0, le=1, description="The share of that way that it is brought")
    short: float = Field(0, ge=0, le=0.2, description="How far short of there it is laid, m")

    @model_validator(mode="before")
    @classmethod
    def _one_form(cls, values: Any) -> Any:
        if isinstance(values, dict):
            given = {name for name in ("flap", "at", "bring", "to") if values.get(name) is not None}
            if given not in ({"flap", "at"}, {"bring", "to"}) and set(values) <= {
                *cls.model_fields
            }:
                raise ValueError("a crease has either flap and at, or bring and to")
        return values

    @model_validator(mode="after")
    def _no_key_of_the_other_form(self) -> Self:
        if self.toward if self.bring else (self.part, self.short) != (1, 0):
            raise ValueError("toward goes with flap, and part and short go with bring")
        return self

    @property
    def landmarks(self) -> list[str]:
        points = self.at, self.toward, self.bring, self.to
        return [n for each in points if isinstance(each, tuple) for n in each if isinstance(n, str)]


class StageRule(Settings):
    """One crease, two whose flaps turn together, or a part that is laid in if there is one."""

    creases: tuple[CreaseRule, ...] = Field((), max_length=2)
    part: Literal["sleeves", "hood"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, value: Any) -> Any:
        if isinstance(value, dict) and (value.get("creases") or value.get("part") in _PARTS):
            return value  # As a model's manifest stores it.
        if isinstance(value, dict) or (isinstance(value, list) and value):
            return {"creases": value if isinstance(value, list) else [value]}
        if value in _PARTS:
            return {"part": value}
        given = reprlib.repr(value)
        raise ValueError(f"a stage is a crease, two creases, sleeves or hood; not {given}")


class Way(Settings):
    """One order of stages. Its mirror image counts too."""

    model_config = ConfigDict(serialize_by_alias=True)

    name: str = Field("", max_length=100)
    for_: tuple[str, ...] = Field((), alias="for", description="Categories or families; else all")
    longer_than: float = Field(0, ge=0, description="Only for a garment that is longer, m")
    stages: tuple[StageRule, ...] = Field(min_length=1, max_length=MOST_STAGES)

    @field_validator("for_", mode="before")
    @classmethod
    def _known(cls, value: Any) -> Any:
        names = value if isinstance(value, list | tuple) else [value]
        known = [*dict.fromkeys([*LANDMARKS, *CATEGORIES])]
        if unknown := [name for name in names if name not in known]:
            raise ValueError(f"{reprlib.repr(unknown[0])} is none of {', '.join(known)}")
        return names

    @model_validator(mode="after")
    def _has_a_crease(self) -> Self:
        if not any(stage.creases for stage in self.stages):
            raise ValueError("it needs at least one crease")
        parts = [stage.part for stage in self.stages if stage.part]
        if parts != [*dict.fromkeys(stage.part for stage in self.stages[: len(parts)])]:
            raise ValueError("sleeves and hood may each come once, before any crease")
        return self


class Recipe(Settings):
    """The ways of which any one will do. The arms take the easiest."""

    version: int = Field(1, ge=1, le=1)
    name: str = Field("", max_length=200)
    ways: tuple[Way, ...] = Field(min_length=1, max_length=_MOST_WAYS)

    @model_validator(mode="before")
    @classmethod
    def _one_way(cls, values: Any) -> Any:
        if not isinstance(values, dict) or "ways" in values:
            return values
        own = {name: value for name, value in values.items() if name in cls.model_fields}
        return own | {"ways": [{name: v for name, v in values.items() if name not in own}]}


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


def _first_problem(error: ValidationError, has_ways: bool) -> str:
    """With its place as the file's writer would count. A misspelt key explains a missing one."""
    problems = error.errors(include_input=False)
    first = next((each for each in problems if each["type"] == "extra_forbidden"), problems[0])
    lists = {"ways": "way", "stages": "stage"} if has_ways else {"stages": "stage"}
    place = [
        f"{lists[name]} {index + 1}"
        for name, index in pairwise(first["loc"])
        if isinstance(index, int) and name in lists
    ]
    if isinstance(key := first["loc"][-1], str):
        place.append(key[:40])
    problem = _PROBLEMS.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"{', '.join(place)}: {problem}" if place else problem


def _read(path: Path) -> Recipe:
    values = read_yaml(path, _MOST_BYTES, "recipe", as_text)
    if not isinstance(values, dict):
        raise bad_input(f"the recipe {path} must have a key `stages`, with a list under it")
    try:
        return Recipe.model_validate({"name": path.stem} | values)
    except ValidationError as error:
        raise bad_input(f"the recipe {path}: {_first_problem(error, 'ways' in values)}") from None


@cache
def _shipped(name: str) -> Recipe:
    return _read(_SHIPPED / f"{name}.yaml")


def read_recipe(fold: str) -> Recipe:
    """A shipped recipe by its name, or a lab's from its file. An empty name is the default."""
    if (name := fold or DEFAULT) in shipped_recipes():
        return _shipped(name)
    if not (path := Path(fold).expanduser()).exists():
        known = ", ".join(shipped_recipes())
        raise bad_input(f"the fold {fold[:200]!r} is neither a recipe file nor one of {known}")
    return _read(path)
