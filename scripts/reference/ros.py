"""The page of the ROS interface: launch arguments, parameters, topics and definitions."""

import ast
from collections.abc import Iterator
from pathlib import Path

from foldback_ros.bringup import graph

from .markdown import code, fenced, table
from .settings import settings_table
from .sources import ROOT, imported, module_doc

_LAUNCH_FILES = {
    "real.launch.py": ROOT / "launch/real.launch.py",
    "sim.launch.py": ROOT / "launch/sim.launch.py",
    "Both launch files": Path(graph.__file__).with_name("launching.py"),
}
_MODEL = "foldback_ros.nodes.model_settings:ModelSettings"
_NODES = {
    "Every node": ["foldback_ros.nodes.node:NodeSettings"],
    "fold_server": ["foldback_ros.fold_server:ServerSettings"],
    "camera": ["foldback_camera.ros.node:CameraSettings"],
    "policy": [_MODEL, "foldback_policy.ros.node:PlannerSettings"],
    "monitor": [_MODEL],
    "executor": ["foldback_executor.settings:DriverSettings"],
    "simulator": ["foldback_sim.ros.node:SimulatorSettings"],
}
_ALSO = {
    "fold_server": "It also takes each [method setting](settings.md#method) as `method.NAME`. "
    "One that you give applies to every method.",
    "simulator": "It also takes each field of the [scene](settings.md#scene).",
}
_DOCSTRINGS = {
    "Nodes and topics": "foldback_ros.bringup",
    "Markers": "foldback_ros.rviz",
    "Baxter's topics": "foldback_ros.messages.baxter_topics",
    "Quirks of Baxter and its bridges": "foldback_executor.ros.driver",
    "Delivery under Fast DDS": "foldback_ros.nodes.transport",
}


def _launch_arguments(file: Path) -> Iterator[tuple[str, ...]]:
    """From the source, since ROS's `launch` may not be installed."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "_SCENE":
            yield from ((code(k), "", text) for k, text in ast.literal_eval(node.value).items())
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "argument":
            name, default, text = node.args[:3]
            if isinstance(name, ast.Constant):
                given = (
                    getattr(graph, default.id)
                    if isinstance(default, ast.Name)
                    else ast.literal_eval(default)
                )
                yield code(name.value), code(given), ast.literal_eval(text)


def page() -> Iterator[str]:
    yield "## Launch arguments"
    yield "One that is left empty keeps the default of its node's parameter."
    for title, file in _LAUNCH_FILES.items():
        yield f"### {title}"
        yield table(("Argument", "Default", "Meaning"), _launch_arguments(file))
    yield "## Parameters"
    for node, groups in _NODES.items():
        yield from (f"### {node}", settings_table(*map(imported, groups)), _ALSO.get(node, ""))
    for title, module in _DOCSTRINGS.items():
        yield from (f"## {title}", module_doc(module))
    yield "## Interfaces"
    for kind in ("action", "srv", "msg"):
        for file in sorted(ROOT.glob(f"src/foldback_msgs/{kind}/*.{kind}")):
            yield from (f"### {file.name}", fenced(file.read_text("utf-8")))
