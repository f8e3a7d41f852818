"""The vertices of PLY files: text, or binary in either byte order."""

import io
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from foldback_camera.cloud_files.records import (
    Columns,
    Field,
    binary_columns,
    check_count,
    header_lines,
    text_columns,
    text_rows,
    whole_number,
)
from foldback_core.errors import bad_input

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}


class _Property(NamedTuple):
    name: str
    type: str
    length_type: str | None = None
    """Of the number that precedes a list."""


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def _header(file: io.BytesIO) -> tuple[str, list[_Element]]:
    """The format, and the elements up to and with the vertices."""
    encoding, elements = "", []
    for words in header_lines(file, "end_header", "PLY"):
        match words:
            case ["format", name, *_]:
                encoding = name
            case ["element", name, count]:
                elements.append(_Element(name, whole_number(count)))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name, _TYPES[kind]))
            case ["property", "list", length, kind, name] if (
                elements and {length, kind} <= _TYPES.keys()
            ):
                elements[-1].properties.append(_Property(name, _TYPES[kind], _TYPES[length]))
            case ["property" | "element", *_]:
                raise ValueError(f"its header has the line {' '.join(words)[:80]!r}")
    if encoding not in _BYTE_ORDERS:
        raise ValueError(f"its format is none of {', '.join(_BYTE_ORDERS)}")
    if "vertex" not in (names := [element.name for element in elements]):
        raise ValueError("it has no element vertex")
    return encoding, elements[: names.index("vertex") + 1]


def _length(first: Columns, name: str) -> int:
    if not 0 <= (length := first[name][0]) < 2**31:
        raise ValueError(f"one of its lists has the length {length}")
    return int(length)


def _columns(file: io.BytesIO, element: _Element, encoding: str) -> Columns:
    """Every list is taken to be as long as in the first record, as PCL writes them."""
    rows = text_rows(file, element.count) if encoding == "ascii" else None
    order, start = _BYTE_ORDERS[encoding], file.tell()
    fields: list[Field] = []

    def read(count: int, whole: bool) -> Columns:
        if rows is None:
            file.seek(start)
            return binary_columns(file, fields, count)
        return text_columns(rows if whole else rows[:, : sum(f.length for f in fields)], fields)

    lengths: list[str] = []
    for name, kind, length_type in element.properties:
        length = 1
        if length_type:
            lengths.append(f"length {len(lengths)}")
            fields.append(Field(lengths[-1], np.dtype(order + length_type)))
            length = _length(read(1, whole=False), lengths[-1])
        fields.append(Field(name, np.dtype(order + kind), length))
    columns = read(element.count, whole=True)
    if any(np.ptp(columns[name]) for name in lengths):
        raise bad_input(f"the lists of its element {element.name[:40]!r} differ in length")
    return columns


def read(file: io.BytesIO) -> Columns:
    encoding, (*earlier, vertices) = _header(file)
    check_count(vertices.count)
    for element in earlier:
        if encoding == "ascii":
            for _ in islice(file, element.count):
                pass
        elif element.count:
            _columns(file, element, encoding)
    return _columns(file, vertices, encoding)
