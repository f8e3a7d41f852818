"""The page of formats, from the docstrings of the modules that read and write them."""

import ast
from collections.abc import Iterator

from .markdown import code, table
from .sources import attributes, module_doc, tree_of

_RECORDS = "foldback_core.formats.fold_log_records"
_EXCHANGE = "foldback_tools.data.exchange"
_DOCSTRINGS = {
    "The cell file": "foldback_core.formats.cell_file",
    "A robot's URDF": "foldback_core.robot.urdf",
    "Camera topics": "foldback_ros.messages.point_cloud",
    "Depth images": "foldback_ros.messages.depth_images",
    "Cloud files": "foldback_camera.cloud_files",
    "Outline files": "foldback_garments.outline_file",
    "Data sets": "foldback_learn.dataset",
    "Models": "foldback_policy.manifests",
    "Trials": "foldback_tools.trials.comparisons.records",
    "Corrections": "foldback_tools.logs.corrections",
    "Importing": f"{_EXCHANGE}.importing",
    "Flat'n'Fold": f"{_EXCHANGE}.flatnfold",
    "Bags": f"{_EXCHANGE}.bags",
    "DP3 and LeRobot sets from elsewhere": f"{_EXCHANGE}.columns",
    "Exported columns": f"{_EXCHANGE}.exporting",
    "Warnings of inspect": "foldback_tools.data.inspection.checks",
}


def page() -> Iterator[str]:
    yield from (
        "## A fold's log",
        module_doc("foldback_core.formats.fold_log"),
        module_doc(_RECORDS),
    )
    for node in tree_of(_RECORDS).body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            rows = [
                (code(each.name), code(each.annotation.replace("_", "")), each.doc)
                for each in attributes(node)
            ]
            yield from (f"### {node.name}", ast.get_docstring(node) or "")
            yield table(("Key", "Type", "Meaning"), rows)
    for title, module in _DOCSTRINGS.items():
        yield from (f"## {title}", module_doc(module))
