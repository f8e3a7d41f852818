"""The page of the Python API. `PUBLIC` is the list of what is promised."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from enum import Enum

from foldback_core.settings import Settings

from .markdown import blocks, code, fenced, table
from .sources import attributes, definition, imported, signature, tree_of

_WIDTH = 100
PUBLIC = {
    "foldback_ros.client": "connect FoldClient",
    "foldback_ros.remote.executor": "RemoteExecutor",
    "foldback_ros.remote.simulator_controls": "next_garment",
    "foldback_ros.nodes.running": "run_node",
    "foldback_policy.ros.node": "PolicyNode",
    "foldback_policy.outside.chunks": "ChunkAdapter",
    "foldback_policy.outside.process": "ProcessAdapter LeRobotPlanner",
    "foldback_core.loop": "fold",
    "foldback_core.laundry.loop": "fold_all",
    "foldback_core.laundry.tally": "LaundryOutcome Handled",
    "foldback_core.roles": "Camera Planner Monitor Executor AvoidsObstacles SpreadsCloth "
    "Preparer Inspector "
    "MakePlanner",
    "foldback_core.types": "Plan Observation Photo RobotState KeyAction Failure Repair Verdict "
    "Preparation Inspection Actions Array GARMENTS ARMS POSITION QUATERNION GRIPPER",
    "foldback_core.events": "Event Outcome",
    "foldback_core.settings": "Task Method method_named IngestSettings",
    "foldback_core.cell": "Cell",
    "foldback_core.errors": "FoldBackError ErrorCode bad_input",
    "foldback_core.robot.kinematics": "reaching_orientation",
    "foldback_core.formats.fold_log": "read_log Log",
    "foldback_garments.recognition": "recognise recognise_points Recognition",
    "foldback_garments.outline_file": "read_outline write_outline",
    "foldback_garments.cuts": "draw_outline",
    "foldback_sim.scene": "Scene",
    "foldback_sim.cell.grasps": "FaultRates",
    "foldback_sim.environment.primitive": "pick_and_place",
    "foldback_tools.gym_wrappers": "GarmentPoints",
    "foldback_tools.trials.evaluation": "evaluate",
}


def _function(node: ast.FunctionDef, owner: str = "") -> str:
    written = f"{owner}.{signature(node)}" if owner else signature(node)
    if node.name == "__init__":
        written = written.replace(".__init__", "").removesuffix(" -> None")
    if any(ast.unparse(each).endswith("property") for each in node.decorator_list):
        written = written.replace("() ->", ":")
    return blocks(
        fenced(textwrap.fill(written, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)),
        ast.get_docstring(node) or "",
    )


def _class(node: ast.ClassDef) -> Iterator[str]:
    yield ast.get_docstring(node) or ""
    rows = [
        (
            code(each.name),
            code(each.annotation),
            "empty" if each.value.startswith("field(") else code(each.value),
            each.doc,
        )
        for each in attributes(node)
    ]
    yield table(("Field", "Type", "Default", "Meaning"), rows)
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and (
            member.name == "__init__" or member.name[0] != "_"
        ):
            yield _function(member, node.name)


def _described(module: str, name: str) -> Iterator[str]:
    value = imported(f"{module}:{name}")
    if assigned := next((each for each in attributes(tree_of(module)) if each.name == name), None):
        yield from (fenced(f"{name} = {assigned.value}"), assigned.doc)
    elif not inspect.isclass(value):
        yield _function(definition(value))
    elif issubclass(value, Settings):
        yield f"See [its settings](settings.md#{name.lower()})."
    elif issubclass(value, Enum):
        yield "See [the error codes](errors.md)."
    else:
        yield from _class(definition(value))


def page() -> Iterator[str]:
    yield (
        "Any other name is internal. Units are metres, radians and seconds, positions are in "
        "`base`, and quaternions are xyzw. Arm 0 is the left arm, and arm 1 the right."
    )
    rows = [
        (code(module), ", ".join(f"[`{name}`](#{name.lower()})" for name in names.split()))
        for module, names in PUBLIC.items()
    ]
    yield table(("Module", "Names"), rows)
    for module, names in PUBLIC.items():
        yield f"## {module}"
        for name in names.split():
            yield from (f"### {name}", *_described(module, name))
