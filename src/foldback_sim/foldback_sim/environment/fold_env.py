"""Folding one garment, as a Gymnasium environment. The reward is the scorer's `neat`."""

from abc import abstractmethod
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.types import STEP_SECONDS, Array
from foldback_sim.cell.grasps import FaultRates
from foldback_sim.cell.world import World
from foldback_sim.environment.driving import Driver
from foldback_sim.environment.primitive import primitive_actions
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import score

_RANGE = 10.0
"""The camera gives no depth beyond this, m."""
_HAND_RANGE = 2.0
"""No hand is farther from the base along any axis, m."""
_WIDTHS = range(160, 1921)
_DRAWN_SEEDS = (2**40, 2**62)
"""For a reset that is given none. They are apart from those that a person would choose."""
_MEASURES = ("neat", "fold_error", "protrusion", "height", "contacts")


def _box(bound: float, shape: tuple[int, ...]) -> spaces.Box:
    return spaces.Box(-bound, bound, shape, np.float32)


class _CellEnv(gymnasium.Env[Any, Array]):
    """What the environments share: all but the meaning of an action."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    _JUDGED_AFTER = 0.0
    """How long both hands must have been open for the cloth to be judged, s."""

    def __init__(
        self,
        render_mode: str | None = None,
        width: int = 448,
        rates: FaultRates | None = None,
        **scene: Any,
    ) -> None:
        """`width` is the camera's, in pixels. Any other keyword is a field of `Scene`."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise bad_input(f"render_mode is {render_mode!r}; the only one is 'rgb_array'")
        if width not in _WIDTHS:
            raise bad_input(f"width is {width!r}, and must be {_WIDTHS[0]} to {_WIDTHS[-1]} pixels")
        self.render_mode, self._width, self._rates, self._scene = render_mode, width, rates, scene
        self._begin(0, {})
        columns, rows = self._world.image_size
        self.observation_space = spaces.Dict(
            image=spaces.Box(0, 255, (rows, columns, 3), np.uint8),
            depth=spaces.Box(0, _RANGE, (rows, columns), np.float32),
            cloud=_box(2 * _RANGE, (rows, columns, 3)),
            hands=_box(_HAND_RANGE, (16,)),
            joints=_box(4 * np.pi, (self._world.joints.size,)),
        )

    @property
    def cell(self) -> Cell:
        """This episode's calibration, with the small errors that a real one has."""
        return self._world.cell

    def _begin(self, seed: int, options: dict[str, Any]) -> None:
        if "seed" in (values := self._scene | options):
            raise bad_input("give the seed to reset(seed=...), and not with the scene")
        scene = Scene.parse(values | {"seed": seed}, "the environment's scene")
        self._world = World(scene, self._rates, camera_width=self._width)
        self._driver, self._judged_grasps = Driver(self._world), 0
        self._measures: dict[str, Any] = {"neat": False}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        """Lay out the garment of `foldback fold --seed`. `options` are fields of `Scene`."""
        if "robot" in (options := options or {}):
            raise bad_input("the robot sets the spaces, so give it to make() and not to reset()")
        super().reset(seed=seed)
        self._begin(int(self.np_random.integers(*_DRAWN_SEEDS)) if seed is None else seed, options)
        return self._observe(), self._info("")

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        """A motion that fails the checks is not run, and `info["refused"]` says why."""
        action, refused = np.asarray(action, float), ""
        if action.shape != self.action_space.shape or not np.isfinite(action).all():
            raise bad_input(f"an action must be finite, and of shape {self.action_space.shape}")
        try:
            self._act(action)
        except FoldBackError as error:
            if error.code != ErrorCode.MOTION_REFUSED:
                raise
            refused = error.message
            self._world.advance(STEP_SECONDS)
        neat = self._judge()
        return self._observe(), float(neat), neat, False, self._info(refused)

    def render(self) -> Any:
        """The camera's latest image."""
        return self._image.copy() if self.render_mode else None

    @abstractmethod
    def _act(self, action: Array) -> None: ...

    def _judge(self) -> bool:
        """Whether the cloth has just been found neat. It is judged once after each release."""
        world = self._world
        waited = world.time >= self._driver.released + self._JUDGED_AFTER
        if len(world.grasps.log) > self._judged_grasps and waited:
            self._judged_grasps, found = len(world.grasps.log), score(world, paper_metrics=False)
            self._measures = {name: getattr(found, name) for name in _MEASURES}
            return bool(found.neat)
        return False

    def _info(self, refused: str) -> dict[str, Any]:
        world = self._world
        return self._measures | {
            "is_success": bool(self._measures["neat"]),
            "garment": world.scene.garment,
            "seconds": float(world.time),
            "failed_grasps": sum(grasp.failure is not None for grasp in world.grasps.log),
            "refused": refused,
        }

    def _observe(self) -> dict[str, Array]:
        frame, state = self._world.photograph(self._world.frames[-1])[0], self._driver.state()
        assert frame.colors is not None
        valid = np.linalg.norm(frame.points, axis=2, keepdims=True) < _RANGE
        points, camera = (
            np.where(valid, frame.points, 0),
            camera_in_base(self.cell.camera, "optical"),
        )
        self._image = frame.colors
        return {
            "image": frame.colors.copy(),
            "depth": points[..., 2].clip(0).astype(np.float32),
            "cloud": (valid * (points @ camera[:3, :3].T + camera[:3, 3])).astype(np.float32),
            "hands": state.hands.ravel().astype(np.float32),
            "joints": state.joints.ravel().astype(np.float32),
        }


class FoldEnv(_CellEnv):
    """`FoldBack/Fold-v0`. A step is a whole pick and place of either hand or both."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.action_space = _box(1, (10,))

    def _act(self, action: Array) -> None:
        actions = primitive_actions(action, self._driver.commanded().hands, self.cell)
        if len(actions):
            self._driver.run(actions)
        self._world.advance(STEP_SECONDS)


class FoldHandsEnv(_CellEnv):
    """`FoldBack/FoldHands-v0`. A step is 0.24 s, toward the 16 values of the LeRobot export."""

    _JUDGED_AFTER = 3.0

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.action_space = _box(_HAND_RANGE, (16,))

    def _act(self, action: Array) -> None:
        self._driver.run(action.reshape(1, 2, 8))
