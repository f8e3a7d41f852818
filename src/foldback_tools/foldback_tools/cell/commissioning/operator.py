"""The person who watches each step, and says what they saw."""

from dataclasses import dataclass
from typing import Literal, Protocol

import typer

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_tools.commands.prompts import ask

HOVER_RANGE = (0.015, 0.045)
"""A hovering hand's fingertips should be this far over the table, m."""


@dataclass(frozen=True)
class Request:
    kind: Literal["stand_by", "press_stop", "clear_stop", "lay_cloth"]
    text: str


@dataclass(frozen=True)
class Question:
    kind: Literal["halted", "hovers", "touches", "holds", "holds_alone", "neat"]
    text: str
    arms: tuple[int, ...] = ()


class Operator(Protocol):
    def do(self, request: Request) -> None:
        """Return once it is done, and the arms may move."""

    def confirm(self, question: Question) -> bool: ...


class KeyboardOperator:
    def do(self, request: Request) -> None:
        typer.echo(f"\n{request.text}", err=True)
        self._ask("Press Enter to go on, or Ctrl-C to leave:")

    def confirm(self, question: Question) -> bool:
        return self._ask(f"{question.text} [y/n]", "yes", "no") == "yes"

    def _ask(self, question: str, *choices: str) -> str:
        try:
            return ask(question, *choices)
        except EOFError:
            raise FoldBackError(ErrorCode.CANCELED, "the input ended") from None
