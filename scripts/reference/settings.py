"""The page of settings, from their classes' fields."""

import ast
import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from foldback_core.settings import METHODS, Method, method_named

from .markdown import code, table
from .sources import definition, imported

_GROUPS = {
    "foldback_core.settings:Task": "A goal gives these. Its `method` is described next.",
    "foldback_core.settings:Method": "Change one with `--set NAME=VALUE`, or as the Fold server's "
    "parameter `method.NAME`.",
    "foldback_core.cell:Cell": "These are the keys of a cell file.",
    "foldback_core.settings:IngestSettings": "",
    "foldback_sim.scene:Scene": "These are the scene flags, and the simulator's parameters.",
    "foldback_sim.cell.grasps:FaultRates": "",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def _shown(value: Any) -> str:
    return code(json.dumps(to_jsonable_python(value)))


def _within(annotation: Any) -> Iterator[Any]:
    """The annotation, and all that it is made of."""
    yield annotation
    for part in get_args(annotation):
        yield from _within(part)


def _bounds(field: FieldInfo) -> str:
    limits = ((key, words, limit) for limit in field.metadata for key, words in _BOUNDS.items())
    return ", ".join(
        f"{words} {getattr(limit, key):,}" for key, words, limit in limits if hasattr(limit, key)
    )


def _allowed(field: FieldInfo) -> str:
    literals = [part for part in _within(field.annotation) if get_origin(part) is Literal]
    choices = [code(choice) for literal in literals for choice in get_args(literal)]
    inner = [part for part in _within(field.annotation) if isinstance(part, FieldInfo)]
    bounds = [_bounds(each) for each in (field, *inner)]
    return "; then ".join(dict.fromkeys(filter(None, [", ".join(choices), *bounds])))


def _rows(group: type[BaseModel], given: Any = None, prefix: str = "") -> Iterator[tuple[str, ...]]:
    for name, field in group.model_fields.items():
        default = getattr(given, name) if given else field.get_default(call_default_factory=True)
        kinds = (part for part in _within(field.annotation) if isinstance(part, type))
        inner = next((kind for kind in kinds if issubclass(kind, BaseModel)), None)
        if inner is Method:
            continue
        whole = isinstance(default, BaseModel)
        if field.description or not inner:
            shown = (
                "required"
                if field.is_required() and not given
                else ""
                if whole
                else _shown(default)
            )
            yield code(prefix + name), shown, _allowed(field), field.description or ""
        if inner:
            yield from _rows(inner, default if whole else None, f"{prefix}{name}.")


def settings_table(*groups: type[BaseModel]) -> str:
    rows = [row for group in groups for row in _rows(group)]
    return table(("Name", "Default", "Allowed", "Meaning"), rows)


def _changes(name: str) -> str:
    ours, theirs = Method().model_dump(), method_named(name).model_dump(exclude={"name"})
    changed = (key for key, value in theirs.items() if value != ours[key])
    return ", ".join(code(f"{key}={theirs[key]}") for key in changed) or "None"


def page() -> Iterator[str]:
    for path, note in _GROUPS.items():
        group = imported(path)
        yield f"## {group.__name__}"
        yield f"{ast.get_docstring(definition(group)) or ''} {note}".strip()
        yield settings_table(group)
    yield "## Named methods"
    yield table(("Method", "Changes to the defaults"), [(code(n), _changes(n)) for n in METHODS])
