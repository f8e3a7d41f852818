"""Flags of the commands that talk to a running robot."""

import re
from typing import Annotated

import typer

from foldback_core.errors import bad_input

_LONGEST_NAMESPACE = 200


def _namespace(text: str) -> str:
    names = re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", text, re.ASCII)
    if not names or len(text) > _LONGEST_NAMESPACE:
        raise bad_input(
            f"{text[:100]!r} is not a ROS namespace, such as my_cell: use up to "
            f"{_LONGEST_NAMESPACE} letters, digits and underscores, with no digit first"
        )
    return text


Namespace = Annotated[str, typer.Option(callback=_namespace, help="The nodes' ROS namespace.")]
Timeout = Annotated[int, typer.Option(min=1, max=600, help="Seconds to wait for an answer.")]
