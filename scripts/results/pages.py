"""Putting the generated parts between their markers, and leaving the prose as it is written."""

import re
from pathlib import Path

from foldback_core.errors import bad_input

from ..reference.markdown import blocks
from .records import read_records
from .sections import sections

PAGES = ("README.md", "docs/results.md")
_END = "<!-- end -->"
_MARKED = re.compile(rf"(<!-- generated: (\S+) -->)(?:(?!<!--).)*({_END})?", re.S)


def current_pages(root: Path) -> dict[Path, str]:
    """Each page's text, as the records would have it."""
    parts = sections(read_records(root))

    def filled(match: re.Match[str]) -> str:
        marker, name, end = match.groups()
        if name not in parts:
            raise bad_input(f"{marker} names no part; choose from {', '.join(parts)}")
        if not end:
            raise bad_input(f"{marker} has no {_END}")
        return blocks(marker, parts[name] or "This has not been measured.", _END)

    return {root / page: _MARKED.sub(filled, (root / page).read_text("utf-8")) for page in PAGES}
