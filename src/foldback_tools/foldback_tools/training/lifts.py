"""Lifts and carries of the simulated cell with their true outcomes, for the shipped monitor.

Whole folds run with a monitor that is told the truth, and with many failed grasps. Each moment that
it was asked about is then seen again by other cameras, with other hands and on other tables.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from foldback_camera.ingest import IngestCamera, ingest
from foldback_core.errors import FoldBackError
from foldback_core.loop import fold
from foldback_core.settings import IngestSettings, Method, Task
from foldback_core.types import GARMENTS, Observation, Verdict
from foldback_executor.executor import ArmExecutor
from foldback_monitor.crops import require_view
from foldback_monitor.lifts import Lift, lift_of, write_lifts
from foldback_policy.planner import LearnedPlanner
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_sim.cell.grasps import FaultRates
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.scenery.room import Snapshot
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.workers import run_all

FIRST_SEED = 4_000_000
_RATES = FaultRates(miss=0.12, slip=0.12)
_METHOD = Method(manoeuvres=4, restarts=0, inspect=False)
_CAMERA_SHARES = {"wide": 0.5, "overhead": 0.3, "usual": 0.13, "moved": 0.07}
_OTHER_CAMERAS = 2
_FOLDS: tuple[dict[str, Any], ...] = ({}, {"fold": "thirds"}, {"fit": (0.26, 0.32)})
_FOLD_SHARES = (0.55, 0.3, 0.15)


@dataclass(frozen=True, eq=False)
class _Question:
    before: Observation
    after: Observation
    arm: int
    held: bool


class _ToldMonitor:
    """A teacher: it reads the truth, and keeps what it was asked."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.questions: list[_Question] = []
        self.frames: dict[float, Snapshot] = {}

    def judge(
        self, before: Observation, after: Observation, arms: tuple[int, ...]
    ) -> tuple[Verdict, ...]:
        stamps, verdicts, nothing = (before.stamp, after.stamp), [], np.zeros((0, 3))
        self.frames |= {frame.time: frame for frame in self._world.frames if frame.time in stamps}
        for arm in arms:
            grasp = next(each for each in reversed(self._world.grasps.log) if each.arm == arm)
            held = grasp.holds_at(after.stamp)
            self.questions.append(_Question(before, after, arm, held))
            verdicts.append(Verdict(arm, float(held), held, nothing, nothing))
        return tuple(verdicts)


def _draw_view(photos: Path | None, rng: np.random.Generator) -> dict[str, object]:
    return {
        "camera": rng.choice(list(_CAMERA_SHARES), p=list(_CAMERA_SHARES.values())),
        "photos": str(photos) if photos and rng.random() < 0.5 else "",
    }


def _lifts(monitor: _ToldMonitor, elsewhere: World | None) -> Iterator[Lift]:
    """As the fold saw them, or as the camera `elsewhere` would have."""

    @cache
    def seen(view: Observation) -> Observation:
        if elsewhere is None:
            return view
        cloud, _ = elsewhere.photograph(monitor.frames[view.stamp])
        return ingest(cloud, elsewhere.cell, IngestSettings(), view.state)

    for asked in monitor.questions:
        with suppress(FoldBackError):  # Nothing is judged of a hand that is out of sight.
            require_view(seen(asked.after), asked.arm)
            yield lift_of(seen(asked.before), seen(asked.after), asked.arm, asked.held)


def _record(photos: Path | None, folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    values = {
        "seed": seed,
        "garment": GARMENTS[seed % len(GARMENTS)],
        "start": rng.choice(["flat", "wrinkled", "crumpled"], p=[0.8, 0.05, 0.15]),
        "drop": rng.choice(["none", "one", "two"], p=[0.5, 0.35, 0.15]),
        "robot": rng.choice(["baxter", "ur5e-pair"], p=[0.88, 0.12]),
        "photos": _draw_view(photos, rng)["photos"],
    }
    world = World(Scene.parse(values), _RATES)
    monitor, cell = _ToldMonitor(world), world.cell
    roles = IngestCamera(world, cell), LearnedPlanner(cell, None), monitor
    asked = _FOLDS[rng.choice(len(_FOLDS), p=_FOLD_SHARES)]
    task = Task.parse({"garment": world.scene.garment, "method": _METHOD, **asked})
    fold(task, *roles, ArmExecutor(LocalArms(world), cell), preparer=ScriptedPreparer(cell))
    lifts = list(_lifts(monitor, None))
    for _ in range(_OTHER_CAMERAS):
        other = {"seed": int(rng.integers(2**40, 2**62)), "robot": values["robot"]}
        elsewhere = World(Scene.parse(other | _draw_view(photos, rng)))
        elsewhere.garment = world.garment
        lifts += _lifts(monitor, elsewhere)
    write_lifts(folder / f"{seed}.safetensors", lifts)


def record_lifts(photos: Path | None, folder: Path, folds: int, workers: int | None = None) -> None:
    """Fill `folder` with a file for each fold, keeping any that it has."""
    seeds = range(FIRST_SEED, FIRST_SEED + folds)
    missing = [seed for seed in seeds if not (folder / f"{seed}.safetensors").exists()]
    for _ in tqdm(
        run_all(partial(_record, photos, folder), missing, workers), "folds", len(missing)
    ):
        pass
