"""The files of one recording, as a split, a crash or ROS's own tools leave them."""

import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.extras import require
from foldback_core.formats.files import read_limited
from foldback_tools.data.exchange.bags.definitions import (
    drop_unknown_definitions,
    has_unknown_definitions,
    only_needed_schemas,
)
from foldback_tools.data.exchange.source import reading

SUFFIXES = (".bag", ".db3", ".mcap", ".bag.active", ".db3.zstd", ".mcap.zstd")
_HAS_ZSTD = sys.version_info >= (3, 14)
_MAX_METADATA_BYTES = 16 * 1024**2
_LONGEST_JOIN = 10**9
"""The parts of a split recording follow each other within this many nanoseconds."""
_NUMBERED = re.compile(r"(.*?)(?:_?\d{4}(?:-\d\d){5})?_(\d{1,9})\.[^_]+")
"""A series' name and a part's number. Between them, ROS 1 puts the time at which the part began."""

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_DATA_END = 0x0F
_MCAP_BARE_FOOTER = b"\x02" + (20).to_bytes(8, "little") + bytes(20) + _MCAP_MAGIC


def is_storage(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".")


def _unfinished(path: Path) -> str:
    """What must be done to a file before it can be read, or nothing."""
    quoted, journal = shlex.quote(str(path)), path.with_name(f"{path.name}-wal")
    if path.stat().st_size == 0:
        return f"{path.name} is empty; remove it"
    if path.suffix == ".active":
        closed = shlex.quote(str(path.with_suffix("")))
        return f"{path.name} was never closed; run: rosbag reindex {quoted} && mv {quoted} {closed}"
    if journal.exists() and journal.stat().st_size:
        return (
            f"the last messages of {path.name} are still in {journal.name}; "
            f"run: sqlite3 {quoted} 'PRAGMA wal_checkpoint(TRUNCATE)'"
        )
    return ""


def _remedy(paths: Sequence[Path]) -> str:
    """The command that mends a damaged file of this kind."""
    quoted = shlex.quote(str(paths[0])) if len(paths) == 1 else "FILE"
    return {
        ".bag": f"rosbag reindex {quoted}",
        ".mcap": f"mcap recover {quoted} -o mended.mcap",
        ".zstd": f"zstd --test {quoted}",
        ".db3": f"sqlite3 {quoted} .recover | sqlite3 mended.db3",
    }.get(paths[0].suffix.lower(), f"ros2 bag reindex {quoted}")


def _end_of_whole_records(path: Path) -> int | None:
    """Where the last whole record of an MCAP file ends, if the file was never closed."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return None
        end = file.tell()
        file.seek(size - len(_MCAP_MAGIC))
        if file.read() == _MCAP_MAGIC:
            return None
        while True:
            file.seek(end)
            head = file.read(9)
            following = end + 9 + int.from_bytes(head[1:], "little")
            if following > size or head[0] in (0, _MCAP_DATA_END):
                return end
            end = following


def _readable(path: Path, stand_in: Path, note: Callable[[str], None]) -> Path:
    """A link to the file, or a mended copy of it. The user's own file is never changed."""
    if problem := _unfinished(path):
        raise bad_input(problem)
    if stand_in.suffix == ".zstd":
        zstd = require("compression.zstd" if _HAS_ZSTD else "backports.zstd", "bags")
        with zstd.open(path) as packed, (stand_in := stand_in.with_suffix("")).open("wb") as file:
            shutil.copyfileobj(packed, file)
    else:
        stand_in.symlink_to(path.absolute())
    if (end := _end_of_whole_records(stand_in)) is not None:
        note(f"{path.name} was never closed, so it was read as far as its last whole chunk")
        with _own_copy(stand_in).open("r+b") as copy:
            copy.truncate(copy.seek(end))
            copy.write(_MCAP_BARE_FOOTER)
    if stand_in.suffix == ".db3" and has_unknown_definitions(stand_in):
        drop_unknown_definitions(_own_copy(stand_in))
    return stand_in


def _own_copy(stand_in: Path) -> Path:
    if stand_in.is_symlink():
        original = stand_in.readlink()
        stand_in.unlink()
        shutil.copyfile(original, stand_in)
    return stand_in


def _files_of(path: Path) -> list[Path]:
    """A folder's metadata may be stale, so it is used only for compressed messages."""
    if not path.is_dir():
        return [path]
    metadata = path / "metadata.yaml"
    if metadata.stat().st_size:
        text = read_limited(metadata, _MAX_METADATA_BYTES, "bag's metadata")
        if re.search(rb"(?i)compression_mode:\W*message", text):
            return [path]
    files = set(filter(is_storage, path.iterdir()))
    # A recorder that is killed as it compresses a part leaves that part twice.
    return sorted(file for file in files if file.with_suffix("") not in files)


@contextmanager
def open_bag(parts: Sequence[Path], note: Callable[[str], None]) -> Iterator[Any]:
    """One `AnyReader` of them all. ROS 2's standard messages need no definition in the bag."""
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    files = [file for part in parts for file in _files_of(part)]
    with (
        reading(f"the bag {parts[0].name}", f"; if it is damaged, run: {_remedy(files)}"),
        tempfile.TemporaryDirectory() as scratch,
        only_needed_schemas(),
    ):
        paths = [
            file if file.is_dir() else _readable(file, Path(scratch, file.name.lower()), note)
            for file in files
        ]
        standard = get_typestore(Stores.ROS2_HUMBLE)
        with AnyReader(paths, default_typestore=standard) as bag:
            if bag.is2:
                bag.typestore.register(standard.fielddefs | bag.typestore.fielddefs)
            yield bag


def messages(bag: Any, topics: tuple[str, ...], **span: int) -> Iterator[tuple[str, int, Any]]:
    """The topic, arrival in nanoseconds and contents of each message whose type is defined."""
    known = [c for c in bag.connections if c.topic in topics and c.msgtype in bag.typestore.types]
    for connection, arrival, raw in bag.messages(known, **span):
        yield connection.topic, arrival, bag.deserialize(raw, connection.msgtype)


def _span(path: Path) -> tuple[int, int] | None:
    with suppress(FoldBackError), open_bag([path], lambda _: None) as bag:
        # A recorder that is killed just after a split leaves a part with no message.
        return (bag.start_time, bag.end_time) if bag.message_count else (0, 0)
    return None


def _split(series: list[tuple[int, Path]]) -> Iterator[list[Path]]:
    """People number separate demonstrations too, so parts must also follow on in time.

    An unfinished part has no times. It fails its recording, which must not import in pieces.
    """
    spans = {path: _span(path) for _, path in series}
    (last_number, last), *others = series
    parts, from_start = [last], last_number == 0
    for number, path in others:
        before, after = spans[last], spans[path]
        if before and after:
            follows = after == (0, 0) or abs(after[0] - before[1]) <= _LONGEST_JOIN
        else:
            follows = from_start and bool(_unfinished(last) or _unfinished(path))
        if number != last_number + 1 or not follows:
            yield parts
            parts, from_start = [], number == 0
        parts.append(path)
        last_number, last = number, path
    yield parts


def recordings(paths: Sequence[Path]) -> list[list[Path]]:
    """The paths, with the parts of each split recording together and in order."""
    found: list[list[Path]] = []
    by_series: dict[tuple[Path, str], list[tuple[int, Path]]] = {}
    for path in paths:
        if path.is_file() and (match := _NUMBERED.fullmatch(path.name)):
            by_series.setdefault((path.parent, match[1]), []).append((int(match[2]), path))
        else:
            found.append([path])
    for series in by_series.values():
        # Recordings that share a prefix each count from 0, and only their dates tell them apart.
        series.sort(key=lambda part: (part[1].name.rpartition("_")[0], part[0]))
        found += _split(series) if len(series) > 1 else [[series[0][1]]]
    return sorted(found)
