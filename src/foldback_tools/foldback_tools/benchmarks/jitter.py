"""How evenly the executor streams commands while the policy computes, each in its own process."""

import multiprocessing
import time
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.types import Array, Joints
from foldback_executor.executor import ArmExecutor
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.timing import Figures, Job

_STEPS = 20
_DEADLINE = 120.0


class _PacedArms(LocalArms):
    """Its ticks follow the wall clock, as the driver's do."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.sent: list[float] = []
        self._due = 0.0

    def command(self, joints: Joints) -> None:
        self.sent.append(time.perf_counter())
        super().command(joints)

    def tick(self) -> None:
        super().tick()
        now = time.perf_counter()
        self._due = max(self._due, now - TICK_SECONDS / 2) + TICK_SECONDS
        time.sleep(max(0.0, self._due - now))


def _intervals() -> Array:
    """The seconds between the commands of a slow lift of both hands."""
    world = World(Scene())
    executor = ArmExecutor(arms := _PacedArms(world), world.cell)
    actions = np.repeat(executor.state().hands[None], _STEPS, axis=0)
    actions[..., 2] += np.linspace(0, 0.05, _STEPS)[:, None]
    executor.execute(actions)
    return np.diff(arms.sent[1:])


def jitter_figures(load: Sequence[Job]) -> Figures:
    """How far the intervals are from a tick, while the jobs of `load` run without a pause."""
    deadline, jobs = time.monotonic() + _DEADLINE, cycle(load)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        stream = pool.apply_async(_intervals)
        while not stream.ready():
            if time.monotonic() > deadline:
                raise FoldBackError(ErrorCode.TIMEOUT, f"no command stream within {_DEADLINE:g} s")
            next(jobs)()
        errors = 1e3 * np.abs(stream.get() - TICK_SECONDS)
    return {"jitter_p99_ms": float(np.quantile(errors, 0.99)), "jitter_max_ms": float(errors.max())}
