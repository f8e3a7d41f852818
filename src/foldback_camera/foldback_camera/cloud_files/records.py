"""What PCD and PLY share: a header of words, then a record of numbers for each point.

A file that contradicts its format raises `ValueError`.
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.types import Array

MAX_POINTS = 10_000_000
_MAX_HEADER_BYTES = 64 * 1024

Columns: TypeAlias = dict[str, Array]
"""(N,) values of each field that has one number a point, by its name in lower case."""


class Field(NamedTuple):
    name: str
    dtype: np.dtype
    length: int = 1

    @property
    def size(self) -> int:
        return self.dtype.itemsize * self.length


def header_lines(file: io.BytesIO, last: str, kind: str) -> Iterator[list[str]]:
    """The words of each line, in lower case, up to and with the one that begins with `last`."""
    while line := file.readline(max(_MAX_HEADER_BYTES - file.tell(), 0)):
        if words := line.decode(errors="replace").lower().split():
            yield words
            if words[0] == last:
                return
    raise ValueError(f"it has no complete {kind} header")


def whole_number(word: str) -> int:
    if not (word.isdecimal() and len(word) < 19):
        raise ValueError(f"its header has {word[:40]!r} where a whole number belongs")
    return int(word)


def check_count(points: int) -> None:
    if not 0 < points <= MAX_POINTS:
        raise bad_input(f"it declares {points:,} points; 1 to {MAX_POINTS:,} can be read")


def text_rows(file: io.BytesIO, count: int) -> Array:
    """(count, K) numbers, from the lines that follow."""
    # Microsoft's C library prints an invalid number as -nan(ind).
    body = file.read().replace(b"(ind)", b"")
    try:
        with warnings.catch_warnings(action="ignore"):
            most = min(count, body.count(b"\n") + 1)
            rows = np.loadtxt(io.BytesIO(body), max_rows=most, ndmin=2, encoding="latin-1")
    except (ValueError, MemoryError) as error:
        raise ValueError(f"among its points, {str(error).split(';')[0][:200]}") from None
    if len(rows) < count:
        raise ValueError(f"it holds {len(rows):,} of its {count:,} points")
    return rows


def text_columns(rows: Array, fields: Sequence[Field]) -> Columns:
    *starts, width = accumulate((field.length for field in fields), initial=0)
    if rows.shape[1] != width:
        raise ValueError(f"its points have {rows.shape[1]} of their {width} columns")
    return {
        f.name: rows[:, start] for f, start in zip(fields, starts, strict=True) if f.length == 1
    }


def binary_columns(file: io.BytesIO, fields: Sequence[Field], count: int) -> Columns:
    """From the `count` records that follow, which it leaves behind."""
    *starts, size = accumulate((field.size for field in fields), initial=0)
    if (held := (len(file.getvalue()) - file.tell()) // max(size, 1)) < count:
        raise ValueError(f"it holds {held:,} of its {count:,} points")
    body = file.read(size * count)
    return {
        field.name: np.ndarray(count, field.dtype, body, start, (size,))
        for field, start in zip(fields, starts, strict=True)
        if field.length == 1 and count
    }
