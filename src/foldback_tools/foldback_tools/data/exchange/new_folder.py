"""An output folder that appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foldback_core.errors import bad_input


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft to fill, which then becomes `path`. That may exist only as an empty folder."""
    target = path.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise bad_input(f"{path} already exists; name a new or empty folder with --out")
    draft = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        draft.mkdir(parents=True)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise bad_input(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
