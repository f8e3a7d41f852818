"""PCL's PCD files: text, binary, or compressed."""

import io
from itertools import accumulate

import lzf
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
from foldback_core.types import Cloud

MAX_UNPACKED_BYTES = 1024**3
_TYPES = ("f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")
_PADDING = "_"


def _fields(header: dict[str, list[str]]) -> list[Field]:
    """As in PCL, a field is one 32-bit float unless the header says otherwise."""
    names = header.get("fields", [])
    defaults = {"type": "f", "size": "4", "count": "1"}
    lists = {key: header.get(key, [default] * len(names)) for key, default in defaults.items()}
    for key, values in lists.items():
        if len(values) != len(names):
            raise ValueError(
                f"its points have a {key.upper()} for {len(values)} of their {len(names)} columns"
            )
    fields = []
    for name, kind, size, length in zip(names, *lists.values(), strict=True):
        if kind + size not in _TYPES:
            raise ValueError(f"its field {name[:40]!r} has an unknown TYPE or SIZE")
        fields.append(Field(name, np.dtype(f"<{kind}{size}"), whole_number(length)))
    return fields


def _count(header: dict[str, list[str]]) -> int:
    numbers = {
        key: whole_number(" ".join(header[key]))
        for key in ("points", "width", "height")
        if key in header
    }
    count = numbers.get("points", numbers.get("width", 0) * numbers.get("height", 1))
    check_count(count)
    return count


def _unpadded(fields: list[Field]) -> list[Field]:
    return [field for field in fields if field.name != _PADDING]


def _text(file: io.BytesIO, fields: list[Field], count: int) -> Columns:
    """Some writers leave the padding out of the rows, though the header names it."""
    rows = text_rows(file, count)
    bare = rows.shape[1] == sum(field.length for field in _unpadded(fields))
    return text_columns(rows, _unpadded(fields) if bare else fields)


def _compressed(file: io.BytesIO, fields: list[Field], count: int) -> Columns:
    """LZF, of each field's values for all the points in turn. PCL leaves the padding out."""
    packed_size, size = (int.from_bytes(file.read(4), "little") for _ in range(2))
    if size == count * sum(field.size for field in _unpadded(fields)):
        fields = _unpadded(fields)
    *starts, expected = accumulate((count * field.size for field in fields), initial=0)
    if size != expected or size == 0:
        raise ValueError(f"its points unpack to {size:,} bytes, and its header needs {expected:,}")
    if size > MAX_UNPACKED_BYTES:
        raise bad_input(f"it unpacks to {size:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")
    if not 0 < len(packed := file.read(packed_size)) == packed_size:
        raise ValueError(f"it holds {len(packed):,} of its {packed_size:,} compressed bytes")
    if len(body := lzf.decompress(packed, size) or b"") != size:
        raise ValueError("its compressed points cannot be unpacked")
    return {
        field.name: np.frombuffer(body, field.dtype, count, start)
        for field, start in zip(fields, starts, strict=True)
        if field.length == 1
    }


_BODIES = {"ascii": _text, "binary": binary_columns, "binary_compressed": _compressed}


def read(file: io.BytesIO) -> tuple[Columns, int]:
    """The points, and how many rows of an image they are: 1 if they are not organised."""
    header = {key: values for key, *values in header_lines(file, "data", "PCD")}
    if (read_body := _BODIES.get(" ".join(header["data"]))) is None:
        raise ValueError(f"its DATA is none of {', '.join(_BODIES)}")
    count, rows = _count(header), whole_number(" ".join(header.get("height", ["1"])))
    organised = 1 < rows < count and count % rows == 0
    return read_body(file, _fields(header), count), rows if organised else 1


def encode(cloud: Cloud) -> bytes:
    """A binary PCD file, with the cloud's rows and its colours packed as PCL packs them."""
    columns, names = [cloud.points.reshape(-1, 3).astype("<f4").view("<u4")], ["x", "y", "z"]
    if cloud.colors is not None:
        packed = cloud.colors.reshape(-1, 3).astype("<u4") << np.array([16, 8, 0], "<u4")
        columns, names = [*columns, packed.sum(axis=1, dtype="<u4")], [*names, "rgb"]
    count, rows = len(columns[0]), len(cloud.points) if cloud.points.ndim == 3 else 1
    header = (
        f"# Metres, in the frame {cloud.frame}\nVERSION 0.7\nFIELDS {' '.join(names)}\n"
        f"SIZE{' 4' * len(names)}\nTYPE{' F' * len(names)}\nCOUNT{' 1' * len(names)}\n"
        f"WIDTH {count // rows}\nHEIGHT {rows}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {count}\n"
        "DATA binary\n"
    )
    return header.encode() + np.column_stack(columns).tobytes()
