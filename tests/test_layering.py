"""Who may import what."""

import ast
from collections import Counter
from pathlib import Path

import pytest

SRC = Path(__file__).parents[1] / "src"

MAY_IMPORT = {
    "foldback_core": set(),
    "foldback_learn": {"foldback_core"},
    "foldback_camera": {"foldback_core", "foldback_learn"},
    "foldback_executor": {"foldback_core"},
    "foldback_garments": {"foldback_core", "foldback_learn"},
    "foldback_sim": {"foldback_core", "foldback_garments"},
    "foldback_policy": {"foldback_core", "foldback_garments", "foldback_learn"},
    "foldback_monitor": {"foldback_core", "foldback_garments", "foldback_learn"},
    "foldback_ros": {"foldback_core"},
}
ROS = {
    "rclpy",
    "rcl_interfaces",
    "builtin_interfaces",
    "launch",
    "launch_ros",
    "ament_index_python",
}


def _imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _is_ros(top):
    return top in ROS or top.endswith(("_msgs", "_srvs"))


def _offences(path, package, in_ros_folder):
    speaks_ros = in_ros_folder or package == "foldback_ros"
    for name in _imports(path):
        top, *rest = name.split(".")
        if _is_ros(top):
            allowed = speaks_ros
        elif package == "foldback_tools":
            allowed = True
        elif top == package:
            allowed = speaks_ros or rest[:1] != ["ros"]
        elif top.startswith("foldback_"):
            allowed = top in MAY_IMPORT[package] or (speaks_ros and top == "foldback_ros")
        else:
            allowed = package != "foldback_core" or top not in ("torch", "open3d")
        if not allowed:
            yield name


@pytest.mark.parametrize("package", [*MAY_IMPORT, "foldback_tools"])
def test_a_package_imports_only_the_layers_beneath_it(package):
    root = SRC / package / package
    paths = list(root.rglob("*.py"))
    assert paths
    offences = {
        f"{path.relative_to(root)} imports {name}"
        for path in paths
        for name in _offences(path, package, path.relative_to(root).parts[0] == "ros")
    }
    assert not offences


@pytest.mark.parametrize(
    ("package", "line"),
    [
        ("foldback_core", "import torch"),
        ("foldback_policy", "from foldback_sim.cell.world import World"),
        ("foldback_camera", "def late():\n    from sensor_msgs.msg import Image"),
        ("foldback_camera", "from foldback_camera.ros import node"),
        ("foldback_tools", "import rclpy"),
    ],
)
def test_the_rule_notices_an_offence(tmp_path, package, line):
    (tmp_path / "module.py").write_text(line)
    assert list(_offences(tmp_path / "module.py", package, in_ros_folder=False))


@pytest.mark.parametrize("package", [*MAY_IMPORT, "foldback_tools"])
def test_package_xml_names_every_ros_package_that_is_imported(package):
    manifest = (SRC / package / "package.xml").read_text()
    tops = {
        name.split(".")[0]
        for path in (SRC / package / package).rglob("*.py")
        for name in _imports(path)
    }
    needed = {top for top in tops if _is_ros(top) or top.startswith("foldback_")} - {package}
    assert not {top for top in needed if f">{top}</exec_depend>" not in manifest}


@pytest.mark.parametrize(("one", "other"), [("exchange", "inspection"), ("inspection", "exchange")])
def test_exchange_and_inspection_do_not_import_each_other(one, other):
    paths = list((SRC / "foldback_tools/foldback_tools/data" / one).rglob("*.py"))
    assert paths
    assert not [name for path in paths for name in _imports(path) if f"data.{other}" in name]


MUST_NOT_IMPORT = {
    "foldback_core.robot": ("loop", "run", "recovery", "formats.cell_file", "formats.fold_log"),
    "foldback_policy.network": ("inference", "training", "baselines"),
    "foldback_policy.inference": ("training", "baselines"),
    "foldback_sim.physics": ("cell", "scene", "teaching", "scoring"),
    "foldback_sim.cell": ("teaching", "scoring"),
    "foldback_sim.teaching": ("scoring",),
    "foldback_garments.folds": ("recognition", "routes"),
    "foldback_tools.data.exchange": ("data.inspection",),
}


def _imported_by(name):
    package, *folders = name.split(".")
    paths = SRC.joinpath(package, package, *folders).rglob("*.py")
    imported = {module for path in paths for module in _imports(path)}
    assert imported
    return imported


@pytest.mark.parametrize(("name", "others"), MUST_NOT_IMPORT.items())
def test_a_sub_package_imports_only_those_beneath_it(name, others):
    forbidden = tuple(f"{name.split('.')[0]}.{other}." for other in others)
    assert not {module for module in _imported_by(name) if module.startswith(forbidden)}


def test_scoring_a_real_fold_needs_no_simulator():
    assert not {name for name in _imported_by("foldback_tools.logs") if "foldback_sim" in name}


def test_no_folder_is_a_heap_of_modules():
    modules = (path for path in SRC.glob("*/foldback_*/**/*.py") if path.stem != "__init__")
    counts = Counter(path.parent.relative_to(SRC) for path in modules)
    assert not {folder: count for folder, count in counts.items() if count > 15}
