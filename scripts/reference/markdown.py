"""Writing Markdown."""

from collections.abc import Iterable, Sequence


def blocks(*parts: str) -> str:
    """Those that are not empty, a blank line apart."""
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def code(text: object) -> str:
    return f"`{text}`" if text != "" else ""


def fenced(text: str, language: str = "") -> str:
    return f"```{language}\n{text.strip()}\n```"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing if it has no rows."""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *cells)]
    return "\n".join(lines) if cells else ""
