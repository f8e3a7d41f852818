"""FoldBack's own perception, as a wrapper of its Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np

from foldback_camera.ingest import ingest
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud, RobotState


class GarmentPoints(gymnasium.ObservationWrapper[Any, Array, Any]):
    """Adds what a fold's planner sees, found from the camera and the joints alone.

    `points` (N, 3) is the sampled cloud without the robot, and `garment` (N,) marks the cloth.
    """

    def __init__(self, env: Any, settings: IngestSettings | None = None) -> None:
        super().__init__(env)
        self._settings = settings or IngestSettings()
        count, bound = self._settings.points, float(env.observation_space["cloud"].high.max())
        self.observation_space = gymnasium.spaces.Dict(
            **env.observation_space,
            points=gymnasium.spaces.Box(-bound, bound, (count, 3), np.float32),
            garment=gymnasium.spaces.Box(0, 1, (count,), np.bool_),
        )

    def observation(self, observation: dict[str, Array]) -> dict[str, Array]:
        points = np.where(observation["depth"][..., None] > 0, observation["cloud"], np.nan)
        joints, hands = (
            observation[key].reshape(2, -1).astype(float) for key in ("joints", "hands")
        )
        cloud, cell = Cloud(points, observation["image"], "base"), self.get_wrapper_attr("cell")
        view = ingest(cloud, cell, self._settings, RobotState(0.0, joints, hands))
        return observation | {"points": view.points.astype(np.float32), "garment": view.garment}
