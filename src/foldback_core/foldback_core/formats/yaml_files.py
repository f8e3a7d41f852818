"""YAML files that people edit by hand, with errors that say what to change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited

_ADVICE = (
    "write each line as `name: value`, with a space after the colon, close every bracket and "
    "quote, and indent a group's lines by the same number of spaces, not by tabs"
)


class _Loader(yaml.BaseLoader):
    """Leaves scalars as text for `Settings` to parse, since YAML reads `yes` as the number 1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.constructor.ConstructorError(
                    problem=f"{key.value} is set twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


def as_text(data: bytes) -> Any:
    """The document, with every scalar as text. A key that is given twice is an error."""
    return yaml.load(data, _Loader)


def read_yaml(path: Path, limit: int, what: str, parse: Callable[[bytes], Any]) -> Any:
    """What `parse` makes of the file. Tabs and no-break spaces, which look like spaces, are."""
    data = read_limited(path, limit, what)
    try:
        return parse(data.replace(b"\t", b" ").replace(b"\xc2\xa0", b" "))
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise bad_input(
            f"{path} is not YAML: about line {line} it has a character that is not UTF-8 text; "
            "delete that character, or save the file as UTF-8"
        ) from None
    except yaml.MarkedYAMLError as error:
        marks = (error.context_mark, error.problem_mark)
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks if mark))
        advice = "" if isinstance(error, yaml.constructor.ConstructorError) else f"; {_ADVICE}"
        raise bad_input(f"{path}, line {lines}: {error.problem}{advice}") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise bad_input(f"{path} is not YAML: {error}") from None
