"""Reading and writing a user's files, with failures that name the file."""

import os
import tempfile
from pathlib import Path

from foldback_core.errors import bad_input


def user_path(text: str | Path) -> Path:
    """The path with any leading `~` expanded. Raises `BAD_INPUT` if it names no user's home."""
    try:
        return Path(text).expanduser()
    except (RuntimeError, ValueError):
        user = Path(text).parts[0][1:]
        raise bad_input(
            f"cannot find {text}: there is no user {user}; your own home folder is ~/"
        ) from None


def check_size(path: Path, limit: int, what: str) -> None:
    """Refuse unless `path` is a file of 1 to `limit` bytes. `what` names it in the message."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise bad_input(f"cannot read the {what} {path}: {error.strerror}") from None
    except ValueError:
        raise bad_input(f"the {what} {str(path)!r} has a character that no path may") from None
    if not path.is_file():
        raise bad_input(f"the {what} {path} is not a file")
    if size == 0:
        raise bad_input(f"the {what} {path} is empty")
    if size > limit:
        raise bad_input(f"the {what} {path} has {size:,} bytes; the limit is {limit:,}")


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Those that end in `suffix`, in order, less the `._` files that macOS leaves in a copy."""
    return sorted(path for path in folder.glob(f"*{suffix}") if not path.name.startswith("._"))


def read_limited(path: Path, limit: int, what: str) -> bytes:
    """The contents of a file that passes `check_size`."""
    check_size(path, limit, what)
    try:
        return path.read_bytes()
    except OSError as error:
        raise bad_input(f"cannot read the {what} {path}: {error.strerror}") from None


def require_writable(folder: Path) -> None:
    """Make the folder, or refuse it now, before the work that would be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise bad_input(f"cannot write in the folder {folder}: {error.strerror}") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path`, so that a kill or a full disk leaves either the old file or the new."""
    target = path.resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.partial"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise bad_input(f"cannot write {path}: {error.strerror}") from None
