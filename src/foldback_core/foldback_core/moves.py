"""Import paths of earlier releases, which keep working: each gives the module that it became."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_REGROUPED = (
    (
        "foldback_core",
        "foldback_core.robot",
        "baxter body kinematics motion transit arms camera_frames",
    ),
    ("foldback_core", "foldback_core.formats", "cell_file files fold_log fold_log_records"),
    (
        "foldback_policy",
        "foldback_policy.network",
        "model transformer perception frame boxes tokenizer quantizer familiarity",
    ),
    (
        "foldback_policy",
        "foldback_policy.inference",
        "generation sampling repair remasking splice steering screening resuming clearing "
        "token_planner token_roles",
    ),
    ("foldback_policy", "foldback_policy.training", "examples objective curriculum sliding"),
    (
        "foldback_sim",
        "foldback_sim.physics",
        "cloth contacts crossings engine mesh mujoco_engine mujoco_model xpbd xpbd_engine",
    ),
    (
        "foldback_sim",
        "foldback_sim.cell",
        "arms camera grasps local_arms render world wrinkles garment categories",
    ),
    ("foldback_sim", "foldback_sim.teaching", "demonstrator"),
    ("foldback_sim.teaching", "foldback_garments.routes", "grips paths"),
    ("foldback_monitor.inspection", "foldback_garments.folds", "expectation"),
    ("foldback_sim", "foldback_sim.scoring", "scorer reference pictures"),
    (
        "foldback_ros",
        "foldback_ros.nodes",
        "node parameters params_file running liveness waiting sim_time model_settings",
    ),
    ("foldback_ros", "foldback_ros.messages", "conversions point_cloud baxter_topics"),
    ("foldback_ros", "foldback_ros.remote", "simulator_controls simulation borrowing"),
    (
        "foldback_ros",
        "foldback_ros.bringup",
        "graph launching processes isolation workspace simulation_guard",
    ),
    ("foldback_ros", "foldback_ros.rviz", "markers"),
    (
        "foldback_tools",
        "foldback_tools.commands",
        "options scene_options robot_options live_options prompts cloud_input exit_status missing "
        "confirmations",
    ),
    (
        "foldback_tools.commands",
        "foldback_tools.commands.folding",
        "fold eval reproduce plan cloud bench up score report",
    ),
    (
        "foldback_tools.commands",
        "foldback_tools.commands.learning",
        "demos record import_ export inspect train",
    ),
    (
        "foldback_tools.commands",
        "foldback_tools.commands.cell",
        "enable home release soak calibrate doctor",
    ),
    (
        "foldback_tools",
        "foldback_tools.trials",
        "trial evaluation metrics fold_result ros_fold workers cluster comparisons",
    ),
    (
        "foldback_tools",
        "foldback_tools.data",
        "recorder takes tape demonstrations exchange inspection",
    ),
    (
        "foldback_tools",
        "foldback_tools.cell",
        "checkup checkup_live live_cell simulated_operator soak",
    ),
    ("foldback_tools", "foldback_tools.logs", "real_scores report_page"),
    ("foldback_tools", "foldback_tools.training", "recipes curves"),
)
"""The old package, the new one, and the modules that went from one to the other."""
MOVES = {
    "foldback_sim.strategy": "foldback_garments.folds.creases",
    "foldback_sim.rectangles": "foldback_garments.cuts.drawing",
    "foldback_sim.tops": "foldback_garments.cuts.tops",
    "foldback_sim.pants": "foldback_garments.cuts.pants",
    "foldback_sim.outlines": "foldback_garments.cuts.pattern",
    "foldback_sim.teaching.routes": "foldback_garments.routes.choice",
    "foldback_core.motion_clearance": "foldback_core.robot.clearance",
    "foldback_ros.remote_executor": "foldback_ros.remote.executor",
    "foldback_ros.remote_roles": "foldback_ros.remote.roles",
    "foldback_tools.data.exchange.bag_arms": "foldback_tools.data.exchange.bags.arms",
    "foldback_tools.data.inspection.soundness": "foldback_tools.data.soundness",
    "foldback_ros.markers_layers": "foldback_ros.rviz.layers",
    "foldback_learn.shelf": "foldback_learn.array_store",
    "foldback_policy.training.curriculum": "foldback_policy.training.training_set",
    "foldback_tools.data.takes": "foldback_tools.data.recordings",
    "foldback_tools.data.tape": "foldback_tools.data.recording_buffer",
    **{
        f"{old}.{name}": f"{new}.{name}" for old, new, names in _REGROUPED for name in names.split()
    },
}


def _new_name(name: str) -> str | None:
    """Of a module that moved, or of one inside a package that did."""
    if name in MOVES:
        return MOVES[name]
    parent, _, leaf = name.rpartition(".")
    return f"{moved}.{leaf}" if parent and (moved := _new_name(parent)) else None


class _MovedModules:
    """A finder and loader for `sys.meta_path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_name(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(_new_name(module.__name__)))


def keep_old_paths() -> None:
    """Each package from which modules have moved calls this when it is imported."""
    if not any(isinstance(finder, _MovedModules) for finder in sys.meta_path):
        sys.meta_path.insert(0, _MovedModules())


def names_from(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package that took the name of what is now its `module`."""

    def find(name: str) -> Any:
        # `from package import submodule` asks here first, and must then import it.
        if name.startswith("__") or find_spec(f"{module.rpartition('.')[0]}.{name}"):
            raise AttributeError(name)
        return getattr(import_module(module), name)

    return find
