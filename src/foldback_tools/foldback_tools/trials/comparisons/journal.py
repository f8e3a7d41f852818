"""A file of lines that only grows, and that a kill can cut short at any point."""

from pathlib import Path

from foldback_core.formats.files import read_limited

MAX_BYTES = 256 * 1024**2


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank. A file that is missing has none."""
    stored = path.exists() and path.stat().st_size
    text = read_limited(path, MAX_BYTES, "file of trials") if stored else b""
    return [line for line in text.decode("utf-8-sig", "replace").split("\n") if line.strip()]


def append_line(path: Path, line: str) -> None:
    """Add a line in one write, first ending any half line that a kill has left."""
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        gap = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(gap + line.encode() + b"\n")
