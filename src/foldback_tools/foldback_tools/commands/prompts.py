"""Questions to the operator, on standard error so that standard output stays a result."""

import sys

import typer


def ask(question: str, *choices: str) -> str:
    """The choice that was typed, whole or by its first letter; without `choices`, any line.

    Raises `EOFError` once the input has ended.
    """
    while True:
        typer.echo(f"{question} ", nl=False, err=True)
        if not (line := sys.stdin.readline()):
            typer.echo(err=True)
            raise EOFError
        if not choices:
            return line
        for choice in choices:
            if line.strip().lower() in (choice, choice[:1]):
                return choice
