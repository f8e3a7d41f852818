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
