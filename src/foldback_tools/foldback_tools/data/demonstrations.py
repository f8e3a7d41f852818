"""Simulated demonstrations, made through the same executor and ingest that a fold uses."""

from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from foldback_camera.ingest import IngestCamera
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, window_ends
from foldback_core.settings import IngestSettings, KeyActionSettings
from foldback_core.types import Actions
from foldback_executor.executor import ArmExecutor
from foldback_learn.dataset import Dataset, DatasetInfo, Episode
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import Score, score, valid_strategies
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_tools.trials.workers import run_all

_ATTEMPTS = 20
"""How many scenes an episode may try before the flags are judged impossible."""


def _stops(actions: Actions, rng: np.random.Generator) -> list[int]:
    """Where to look: at both ends of each window, as a fold does, and at one step by chance."""
    ends = window_ends(find_key_actions(actions, KeyActionSettings()))
    return sorted(ends | {int(rng.integers(1, len(actions))), len(actions)})


def demonstrate(world: World, settings: IngestSettings) -> tuple[Episode, Score]:
    """One varied demonstration, and its score against the unvaried one."""
    rng = world.scene.random("demonstrator")
    strategies = [strategy for strategy in valid_strategies(world) if strategy.preferred]
    strategy = strategies[rng.integers(len(strategies))]
    demonstrator = Demonstrator(world.garment, world.cloth, strategy, rng)
    camera, executor = IngestCamera(world, world.cell), ArmExecutor(LocalArms(world), world.cell)
    state = executor.begin()
    observations = {0: camera.observe(settings, state)}
    stages: list[Actions] = []
    for actions in demonstrator.stages(state.hands):
        done, start = sum(map(len, stages)), 0
        for stop in _stops(actions, rng):
            state, start = executor.execute(actions[start:stop]), stop
            observations[done + stop] = camera.observe(settings, state)
        stages.append(actions)
    return Episode(np.concatenate(stages), observations), score(world, [strategy])


def _name(seed: int) -> str:
    return f"{seed:08d}"


def _succeed(settings: IngestSettings, scene: Scene) -> tuple[Episode, int]:
    """The episode of `scene.seed`, and how many failed demonstrations were dropped before it."""
    redraw, problem = scene.random("redraw"), ""
    for attempt in range(_ATTEMPTS):
        seed = int(redraw.integers(2**40, 2**62)) if attempt else scene.seed
        try:
            world = World(scene.model_copy(update={"seed": seed}))
            episode, result = demonstrate(world, settings)
        except FoldBackError as error:
            problem = error.message
            continue
        if result.success:
            return episode, attempt
        problem = f"IoU {result.iou:.2f}, and a landmark {max(result.landmark_errors):.3f} m off"
    raise FoldBackError(
        ErrorCode.NO_PLAN, f"the demonstrator failed {_ATTEMPTS} times running; last, {problem}"
    )


def make_demonstrations(
    scene: Scene,
    count: int,
    folder: Path,
    workers: int | None = None,
    ray: str | None = None,
    ingest: IngestSettings | None = None,
) -> dict[str, float | None]:
    """Fill a data set with the episodes of `count` seeds from `scene.seed`, keeping any it has."""
    ingest = ingest or IngestSettings()
    info = DatasetInfo(garment=scene.garment, ingest=ingest, source="simulated")
    dataset = Dataset.create(folder, info)
    have = set(dataset.names())
    seeds = [seed for seed in range(scene.seed, scene.seed + count) if _name(seed) not in have]
    scenes = [scene.model_copy(update={"seed": seed}) for seed in seeds]
    results = run_all(partial(_succeed, ingest), scenes, workers, ray)
    progress = tqdm(results, "demonstrations", count, initial=count - len(seeds))
    dropped = []
    for seed, (episode, failures) in zip(seeds, progress, strict=True):
        dataset.add(_name(seed), episode)
        dropped.append(failures)
    return {
        "episodes": len(dataset.names()),
        "added": len(seeds),
        "dropped": sum(dropped),
        "demonstrator_fs": dropped.count(0) / len(seeds) if seeds else None,
    }
