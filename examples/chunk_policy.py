"""Put a policy that returns chunks of actions under FoldBack's monitor and rollback.

    foldback fold --planner examples/chunk_policy.py:TowelPlanner --rotate 0 --slip one

`ScriptedPolicy` stands where a trained one would, and has the two methods of LeRobot's.
"""

from pathlib import Path
from typing import Any

import numpy as np
from own_planner import halve_twice

from foldback_core.cell import Cell
from foldback_core.types import POSITION, Array
from foldback_policy.outside.chunks import ChunkAdapter


class ScriptedPolicy:
    """Halves a towel twice, by its box in the first frame, 16 actions at a time."""

    def __init__(self, floor: float) -> None:
        self._floor = floor
        self.reset()

    def reset(self) -> None:
        self._actions: Array | None = None

    def predict_action_chunk(self, batch: dict[str, Any]) -> Array:
        if self._actions is None:
            towel = batch["observation.point_cloud"][batch["foldback_garment"]]
            tips = batch["observation.state"].reshape(2, 8)[:, POSITION]
            self._actions = halve_twice(towel, tips, self._floor).reshape(1, -1, 16)
        frames = batch["frame_index"][0] + np.arange(16)
        return self._actions.take(frames, axis=1, mode="clip")


class TowelPlanner(ChunkAdapter):
    def __init__(self, cell: Cell, model: Path | None) -> None:
        super().__init__(cell, model)
        self._policy = ScriptedPolicy(min(cell.floor_z) - 0.007)

    def reset(self) -> None:
        self._policy.reset()

    def predict_action_chunk(self, batch: dict[str, Any]) -> Array:
        return self._policy.predict_action_chunk(batch)
