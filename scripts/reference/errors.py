"""The page of error codes, from their docstrings."""

from collections.abc import Iterator

from foldback_core.errors import ErrorCode
from foldback_tools.commands.exit_status import exit_status

from .markdown import code, table
from .sources import attributes, definition


def page() -> Iterator[str]:
    causes = {each.name: each.doc for each in attributes(definition(ErrorCode))}
    if silent := [name for name, cause in causes.items() if not cause]:
        raise LookupError(f"give a docstring to each of these error codes: {', '.join(silent)}")
    yield "A goal succeeds on `NONE`, is canceled on `CANCELED`, and aborts on any other code."
    rows = [
        (str(each.value), code(each.name), str(exit_status(each) if each else 0), causes[each.name])
        for each in ErrorCode
    ]
    yield table(("Code", "Name", "A command's exit status", "Cause"), rows)
