"""A folder of real garments' outline files, and those of them that are never learned from."""

import re
from pathlib import Path

from foldback_core.errors import bad_input
from foldback_garments.outline import Outline
from foldback_garments.outline_file import read_outline


def is_held_out(path: Path) -> bool:
    """Whether the file's name ends in a multiple of 3, as `tshirt-012.json` does."""
    number = re.search(r"\d+$", path.stem)
    return number is not None and int(number[0]) % 3 == 0


def read_outlines(folder: Path, held_out: bool) -> list[Outline]:
    """The folder's outlines on one side of that split, in the order of their names."""
    paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() == ".json"]
    if not paths:
        raise bad_input(f"{folder} is not a folder of outline files (*.json)")
    if not (chosen := [path for path in paths if is_held_out(path) == held_out]):
        raise bad_input(
            f"{'none' if held_out else 'all'} of the outline files in {folder} are held out, as "
            "those are whose names end in a multiple of 3"
        )
    return [read_outline(path) for path in chosen]
