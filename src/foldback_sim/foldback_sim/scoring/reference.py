"""The noise-free, unvaried demonstration that a fold is scored against."""

import hashlib
from dataclasses import astuple
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from foldback_core.cell import TABLE_Z
from foldback_core.extras import require
from foldback_core.formats.files import write_atomically
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import ARMS, GRIPPER, POSITION, STEP_SECONDS, Array, Hands
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.engine import Engine
from foldback_sim.strategy import Strategy
from foldback_sim.teaching.demonstrator import Demonstrator

_TICKS = 12
_SOURCES = ("cloth", "demonstrator", "mesh", "reference", "strategy", "wrinkles", "xpbd")
_ENGINES = {"xpbd": ("contacts", "xpbd_engine"), "mujoco": ("mujoco_engine", "mujoco_model")}


def _on_table(hands: Hands) -> Array:
    return np.maximum(hands[:, POSITION], [-np.inf, -np.inf, TABLE_Z])


def demonstrate(
    garment: Garment,
    strategy: Strategy,
    rng: np.random.Generator | None,
    engine: Engine | None = None,
) -> Array:
    """(stages, V, 3) the cloth after each stage, folded by perfect fingertips with no arms."""
    cloth, hands, results = Cloth(garment, engine), hands_at(HOME, np.zeros(2)), []
    for actions in Demonstrator(garment, cloth, strategy, rng).stages(hands):
        for action in actions:
            for tips in np.linspace(_on_table(hands), _on_table(action), _TICKS + 1)[1:]:
                cloth.advance(STEP_SECONDS / _TICKS, tips)
            for arm in ARMS:
                if action[arm, GRIPPER] > hands[arm, GRIPPER]:
                    cloth.pinch(arm, tips[arm], np.array([0.0, 1.0, 0.0]))
                elif action[arm, GRIPPER] < hands[arm, GRIPPER]:
                    cloth.release(arm)
            hands = action
        cloth.settle(tips)
        results.append(cloth.vertices.copy())
    return np.stack(results)


def _cache_file(garment: Garment, strategy: Strategy) -> Path:
    """Named by all that the result depends on, the code included."""
    digest = hashlib.sha256()
    if garment.physics == "mujoco":
        digest.update(require("mujoco", "mujoco").__version__.encode())
    for name in (*_SOURCES, *_ENGINES[garment.physics]):
        digest.update(next(Path(__file__).parents[1].rglob(f"{name}.py")).read_bytes())
    values = [
        garment.outline,
        garment.centre,
        garment.yaw,
        garment.material,
    ]
    if garment.wrinkle:
        values += astuple(garment.wrinkle)
    for fold in strategy.folds:
        values += [fold.crease, fold.side, list(fold.grips), *fold.grips.values()]
    for value in values:
        digest.update(np.asarray(value, float).tobytes())
    return platformdirs.user_cache_path("foldback") / "references" / digest.hexdigest()


def reference(garment: Garment, strategy: Strategy) -> Array:
    """(stages, V, 3) the cloth after each stage of the unvaried demonstration. Cached on disk."""
    path = _cache_file(garment, strategy)
    if not path.exists():
        stages = demonstrate(garment, strategy, None)
        write_atomically(path, safetensors.numpy.save({"stages": stages}))
    return safetensors.numpy.load_file(path)["stages"]
