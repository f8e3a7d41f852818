"""What is wrong with a setting, in its user's terms and not the validator's."""

import difflib
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

_MOST_PROBLEMS = 4
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")
_REQUIREMENTS = {
    "greater_than": "over {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "under {lt:g}",
    "less_than_equal": "at most {le:g}",
    "multiple_of": "a multiple of {multiple_of}",
    "literal_error": "{expected}",
    "enum": "{expected}",
    "finite_number": "a finite number",
    "too_short": "a list of at least {min_length} values",
    "too_long": "a list of at most {max_length} values",
    "string_too_short": "{min_length} or more characters long",
    "string_too_long": "at most {max_length} characters long",
    "string_pattern_mismatch": "of the form {pattern}",
}
"""By pydantic's type of error."""
_KINDS = {
    "float": "a number, such as 0.5",
    "int": "a whole number",
    "bool": "true or false",
    "string": "text",
    "path": "a file's path",
    "tuple": "a list, such as [1, 2]",
    "list": "a list, such as [1, 2]",
    "dict": "a group of names and values",
    "model": "a group of settings",
}
"""By the first word of pydantic's type of error."""


def explain(error: ValidationError, settings: type[BaseModel] | None = None) -> str:
    """One line on the first few problems. `settings` supplies the valid names and the units."""
    problems = error.errors()
    lines = [_explain(problem, settings) for problem in problems[:_MOST_PROBLEMS]]
    if more := len(problems) - len(lines):
        lines.append(f"and {more} more")
    return "; ".join(lines)


def _explain(problem: Mapping[str, Any], settings: type[BaseModel] | None) -> str:
    kind, place, value = problem["type"], problem["loc"], problem["input"]
    name, context = _name(place), problem.get("ctx", {})
    fields = _fields_beside(place, settings)
    if kind == "value_error":
        return f"{name}: {context['error']}" if place else str(context["error"])
    if kind == "missing":
        return f"{name} is missing"
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(str(place[-1]), fields, 1, cutoff=0.75)
        hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(fields)}"
        return f"there is no setting {name}" + (f" ({hint})" if fields else "")
    is_empty = value is None or (isinstance(value, str) and not value)
    if kind == "model_type" and is_empty:
        return f"{name} has nothing under it: give it settings, or remove that line"
    wanted = _REQUIREMENTS.get(kind) or _KINDS.get(kind.partition("_")[0])
    if "/" in context.get("pattern", ""):
        wanted = "a ROS name, such as /left_arm/state"
    if wanted is None:
        return f"{name}: {problem['msg']}"
    given = "empty" if is_empty else reprlib.repr(value).replace("'", "")
    field = fields.get(next((part for part in reversed(place) if isinstance(part, str)), ""))
    meaning = f" ({field.description})" if field and field.description else ""
    return f"{name} is {given}, and must be {wanted.format(**context)}{meaning}"


def _name(place: Sequence[str | int]) -> str:
    if place and isinstance(index := place[-1], int):
        which = f"the {_ORDINALS[index]} value" if index < len(_ORDINALS) else f"value {index + 1}"
        return f"{which} of {_name(place[:-1])}"
    return ".".join(map(str, place)) or "it"


def _groups_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _groups_in(inner)


def _fields_beside(place: Sequence[str | int], group: type[BaseModel] | None) -> dict[str, Any]:
    """The fields of the group that holds the last name of `place`."""
    for name in [part for part in place if isinstance(part, str)][:-1]:
        if group and name in group.model_fields:
            group = next(_groups_in(group.model_fields[name].annotation), None)
    return group.model_fields if group else {}
