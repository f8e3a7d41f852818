"""The operator's word on each stage of a real fold, from a file or from the keyboard."""

import re
from functools import partial
from pathlib import Path

import yaml

from foldback_core.errors import bad_input
from foldback_core.formats.yaml_files import read_yaml
from foldback_tools.commands.prompts import ask

MAX_BYTES = 256 * 1024
_EXAMPLE = "fold-1.jsonl: y n"
_ANSWER = re.compile(r"yes|no|y|n")


class Confirmations:
    """A YAML file with a line for each log: its name, and y or n for each stage."""

    def __init__(self, path: Path) -> None:
        self._path = path
        compose = partial(yaml.compose, Loader=yaml.BaseLoader)
        root = read_yaml(path, MAX_BYTES, "stages file", compose)
        if not isinstance(root, yaml.MappingNode):
            raise bad_input(f"{path} must have a line for each log, such as `{_EXAMPLE}`")
        self._answers: dict[str, list[bool]] = {}
        for key, value in root.value:
            where = f"{path}, line {key.start_mark.line + 1}"
            texts = [node.value for node in (key, value) if isinstance(node, yaml.ScalarNode)]
            if len(texts) < 2 or _ANSWER.sub("", texts[1].lower()).strip(" ,;\t"):
                raise bad_input(f"{where}: give y or n for each stage, as in `{_EXAMPLE}`")
            if (name := texts[0].removesuffix(".jsonl")) in self._answers:
                raise bad_input(f"{where}: {texts[0]} is there twice")
            self._answers[name] = [word[0] == "y" for word in _ANSWER.findall(texts[1].lower())]

    def of(self, log: str, stages: int) -> list[bool]:
        """The answers for the stages that were run. A later one may be left out, or be n."""
        given = self._answers.get(log.removesuffix(".jsonl"), [])
        if len(given) < stages or any(given[stages:]):
            raise bad_input(
                f"{self._path}: {log} ran {stages} stages, but has {len(given)} answers"
            )
        return given[:stages]


def ask_operator(log: str, stages: int) -> list[bool]:
    question = "{}: was stage {} folded well? [y/n]"
    try:
        return [ask(question.format(log, s + 1), "yes", "no") == "yes" for s in range(stages)]
    except EOFError:
        raise bad_input("the input ended; confirm the stages by --stages FILE or --yes") from None
