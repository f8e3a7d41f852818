"""Everything that a program can name: flags, ROS parameters and interfaces, and arguments."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

import foldback_core
from foldback_core.settings import METHODS, Settings
from foldback_tools.cli import all_commands

ROOT = Path(foldback_core.__file__).parents[3]
NODE_SETTINGS = {
    "foldback_camera.ros.node": ["CameraSettings"],
    "foldback_executor.settings": ["DriverSettings"],
    "foldback_ros.fold_server": ["ServerSettings"],
    "foldback_ros.nodes.model_settings": ["ModelSettings"],
    "foldback_ros.nodes.node": ["NodeSettings"],
    "foldback_sim.ros.node": ["SimulatorSettings"],
}


def api_rows() -> list[tuple[str, list[str]]]:
    """Each module in the first table of the API's reference, with the names in its row."""
    page = (ROOT / "docs/reference/python.md").read_text()
    return [
        (module, re.findall(r"`(\w+)`", names))
        for modules, names in re.findall(r"^\| (`foldback_.*?) \| (.*?) \|", page, re.M)
        for module in re.findall(r"`(\S+)`", modules)
    ]


def flags() -> Iterator[str]:
    yield from (f"method {name}" for name in METHODS)
    for name, command in all_commands().items():
        for parameter in command.params:
            yield from (f"flag {name} {x}" for x in (*parameter.opts, *parameter.secondary_opts))


def _fields(prefix: str, settings: type[Settings]) -> Iterator[str]:
    for name, field in settings.model_fields.items():
        yield f"{prefix}.{name}"
        if isinstance(field.default, Settings):
            yield from _fields(f"{prefix}.{name}", type(field.default))
        elif get_origin(field.annotation) is Literal:
            yield from (f"{prefix}.{name} {choice}" for choice in get_args(field.annotation))


def _arguments(prefix: str, function) -> Iterator[str]:
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else place
        yield f"{prefix}({where}: {each.name})"
        if each.default is not each.empty:
            yield f"{prefix}({each.name} is optional)"


def _is_ours(value) -> bool:
    return inspect.isfunction(value) and value.__module__.startswith("foldback_")


def _names(api: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
    for module, names in api:
        for name in names:
            if (value := getattr(import_module(module), name, None)) is None:
                continue
            yield f"python {name}"
            if inspect.isfunction(value):
                yield from _arguments(f"python {name}", value)
            elif inspect.isclass(value) and issubclass(value, Settings):
                yield from _fields(f"setting {name}", value)
            elif inspect.isclass(value) and value.__module__.startswith("foldback_"):
                for member, function in vars(value).items():
                    if _is_ours(function) and (member == "__init__" or not member.startswith("_")):
                        yield from _arguments(f"python {name}.{member}", function)


def _ros() -> Iterator[str]:
    for path in ROOT.glob("src/foldback_msgs/*/*"):
        lines = (line.partition("#")[0].split() for line in path.read_text().splitlines())
        yield from (f"ros {path.name} {' '.join(words)}" for words in lines if len(words) > 1)
    for path in [*ROOT.glob("launch/*.py"), *ROOT.glob("src/foldback_ros/**/launching.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "argument":
                names = node.args[:1]
            else:  # The scene's arguments are the keys of a table of descriptions.
                is_table = isinstance(node, ast.Assign) and ast.unparse(node).startswith("_SCENE")
                names = node.value.keys if is_table else []
            yield from (f"launch {path.name} {n.value}" for n in names if hasattr(n, "value"))


def interface() -> set[str]:
    return {*flags(), *_names([*api_rows(), *NODE_SETTINGS.items()]), *_ros()}
