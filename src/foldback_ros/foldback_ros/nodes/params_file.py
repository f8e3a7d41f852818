"""A user's ROS parameter file, read here since ROS silently ignores a mistyped node name.

Like the graph, this runs on the system's Python.
"""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited
from foldback_ros.bringup.graph import NodeSpec

_MAX_BYTES = 64 * 1024
_MAX_VALUES = 10_000
_SECTION = "ros__parameters"


def with_params_file(nodes: list[NodeSpec], path: Path, namespace: str) -> list[NodeSpec]:
    """Add the file's parameters to the nodes that it names. What a node already has stays.

    A node is named in full, by a wildcard, or without its namespace. Later sections win.
    """
    values: dict[str, dict[str, Any]] = {node.name: {} for node in nodes}
    for keys, value in _read(path):
        if _SECTION not in keys[1:-1]:
            raise bad_input(f"{path}: {'.'.join(keys)} is not under a node's {_SECTION}")
        split = keys.index(_SECTION)
        pattern, parameter = "/".join(keys[:split]), ".".join(keys[split + 1 :])
        names = [name for name in values if _matches(name, namespace, pattern)]
        if not names:
            raise bad_input(f"{path}: {pattern} is none of the nodes {', '.join(values)}")
        if value is None:
            raise bad_input(f"{path}: {pattern} has no value for {parameter}")
        for name in names:
            values[name][parameter] = value
    return [
        NodeSpec(node.name, node.module, {**values[node.name], **node.parameters}) for node in nodes
    ]


def _matches(name: str, namespace: str, pattern: str) -> bool:
    pattern = pattern.strip("/")
    return pattern == name or fnmatchcase(f"{namespace.strip('/')}/{name}", pattern)


def _read(path: Path) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value with the keys that lead to it."""
    try:
        document = yaml.safe_load(read_limited(path, _MAX_BYTES, "parameter file"))
    except (yaml.YAMLError, RecursionError) as error:
        raise bad_input(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, Mapping):
        raise bad_input(f"{path} holds no parameters")
    pending: list[tuple[tuple[str, ...], Any]] = [((), document)]
    for _ in range(_MAX_VALUES):  # Aliases can make a small file endless.
        if not pending:
            return
        keys, value = pending.pop()
        if isinstance(value, Mapping):
            pending += reversed([((*keys, str(key)), inner) for key, inner in value.items()])
        else:
            yield keys, value
    raise bad_input(f"{path} holds more than {_MAX_VALUES:,} values")
