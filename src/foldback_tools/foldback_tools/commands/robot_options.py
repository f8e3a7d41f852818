"""Flags of the commands that talk to a running robot."""

import re
from typing import Annotated

import typer


def _namespace(text: str) -> str:
    if not re.fullmatch(r"(/?[A-Za-z_]\w{0,99})(/[A-Za-z_]\w{0,99})?", text, re.ASCII):
        raise typer.BadParameter(f"{text!r} is not a ROS namespace, such as foldback")
    return text


Namespace = Annotated[str, typer.Option(callback=_namespace, help="The nodes' ROS namespace.")]
Timeout = Annotated[int, typer.Option(min=1, max=600, help="Seconds to wait for an answer.")]
