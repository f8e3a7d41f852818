"""Flat'n'Fold's table of poses, as its authors wrote it or as a spreadsheet saved it again."""

import ast
import csv
import io
import math
import re
import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited
from foldback_core.types import Array

MAX_BYTES = 16 * 1024**2
_HEADER_ROWS = 50
_LONGEST_CELL = 1000
_EMPTY = ("", "nan", "na", "n/a", "#n/a", "none", "null")
_TIME_DIGITS = 11
"""A time since 1970 that was rounded to fewer digits cannot tell two frames apart."""


def _plain(cell: str) -> str:
    """In lower case, with decimal points. A comma between two digits can be nothing else."""
    if len(cell) > _LONGEST_CELL:
        raise ValueError("too long")
    return re.sub(r"(?<=\d),(?=\d)", ".", cell.strip().lower())


def parse_literal(cell: str, keys: str) -> list[float]:
    """The numbers under these one-letter keys of a dict literal; NaN for any that are missing."""
    if (text := _plain(cell)) in _EMPTY:
        return [math.nan] * len(keys)
    values = ast.literal_eval(re.sub(r"-?\b(nan|none)\b", "None", text))
    return [math.nan if values[key] is None else float(values[key]) for key in keys]


def _gripper(cell: str) -> list[float]:
    if (text := _plain(cell)) in _EMPTY:
        return [math.nan]
    if not 0 <= (value := float({"true": "1", "false": "0"}.get(text, text))) <= 1:
        raise ValueError("out of range")
    return [value]


def _nanoseconds(cell: str) -> int | None:
    if (text := _plain(cell)) in _EMPTY:
        return None
    grouped = re.fullmatch(r"\d{1,3}(\W\d{3}){2,}", text)
    value = Decimal(re.sub(r"\W", "", text) if grouped else text.removeprefix("'"))
    rounded = "e" in text and len(value.as_tuple().digits) < _TIME_DIGITS
    if rounded or not 0 <= value < 2**63:
        raise ValueError("rounded or out of range")
    return int(value)


_POSITION = partial(parse_literal, keys="xyz"), "a dict of numbers x, y and z"
_QUATERNION = partial(parse_literal, keys="xyzw"), "a dict of numbers x, y, z and w"
_GRIPPER = _gripper, "0 (open) to 1 (closed)"
_COLUMNS: dict[str, tuple[Callable[[str], Any], str]] = {
    "time": (_nanoseconds, "whole nanoseconds; a spreadsheet rounds them unless they are text"),
    "left_pos": _POSITION,
    "left_ori": _QUATERNION,
    "left_gripper": _GRIPPER,
    "right_pos": _POSITION,
    "right_ori": _QUATERNION,
    "right_gripper": _GRIPPER,
}


def _names(row: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in row]


def _header(text: str, file: str) -> tuple[str, int, list[str]]:
    """The delimiter, number and names of the early row that has most of the columns."""
    candidates = [
        (delimiter, number, _names(next(csv.reader([line[:10_000]], delimiter=delimiter), [])))
        for number, line in enumerate(islice(io.StringIO(text, None), _HEADER_ROWS))
        for delimiter in ",;\t|"
    ]
    best = max(candidates, key=lambda c: len(_COLUMNS.keys() & c[2]), default=(",", 0, []))
    missing = [name for name in _COLUMNS if name not in best[2]]
    if len(missing) == len(_COLUMNS):
        raise bad_input(f"{file} is not UTF-8 text with a header row of {', '.join(_COLUMNS)}")
    if missing:
        raise bad_input(f"{file} has no column {', '.join(missing)}")
    if twice := [name for name in _COLUMNS if best[2].count(name) > 1]:
        raise bad_input(f"{file} has the column {twice[0]} twice")
    return best


def _parsed(cell: str, column: str, where: str) -> Any:
    parse, expected = _COLUMNS[column]
    try:
        return parse(cell)
    except (ValueError, SyntaxError, TypeError, LookupError, ArithmeticError, MemoryError):
        raise bad_input(f"{where}: {column} is {cell[:80]!r}; expected {expected}") from None


def _records(text: str, file: str) -> Iterator[list[Any]]:
    delimiter, header, names = _header(text, file)
    places = {column: names.index(column) for column in _COLUMNS}
    lines = islice(io.StringIO(text, None), header + 1, None)
    for row in (rows := csv.reader(lines, delimiter=delimiter, skipinitialspace=True)):
        where = f"{file}, line {header + 1 + rows.line_num}"
        if not "".join(row).strip() or _names(row) == names:
            continue
        if len(row) <= max(places.values()) or "".join(row[len(names) :]).strip():
            raise bad_input(f"{where} has {len(row)} cells, and the header {len(names)}")
        yield [_parsed(row[place], column, where) for column, place in places.items()]


def read_pose_table(path: Path) -> tuple[Array, Array]:
    """(N,) nanoseconds in order, and (N, 2, 8) hands with NaN where the table has no value."""
    text = read_limited(path, MAX_BYTES, "pose table").decode("utf-8-sig", "replace")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's, about the syntax of a bad cell.
            records = [record for record in _records(text, path.name) if record[0] is not None]
    except csv.Error as error:
        raise bad_input(f"{path.name} is not CSV: {error}") from None
    if not records:
        raise bad_input(f"{path.name} has no row with a time")
    records.sort(key=lambda record: record[0])
    hands = np.array([np.concatenate(record[1:]) for record in records]).reshape(-1, 2, 8)
    return np.array([record[0] for record in records]), hands
