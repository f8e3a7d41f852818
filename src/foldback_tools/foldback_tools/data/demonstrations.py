"""Simulated demonstrations, made through the same executor and ingest that a fold uses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from tqdm import tqdm

from foldback_camera.ingest import IngestCamera
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.key_actions import find_key_actions, window_ends
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.robot.motion import check_motion
from foldback_core.robot.transit import lead_in
from foldback_core.settings import IngestSettings, KeyActionSettings
from foldback_core.types import ARMS, Actions, RobotState
from foldback_executor.executor import ArmExecutor
from foldback_garments.routes.moves import Route
from foldback_garments.routes.router import choose_route
from foldback_learn.dataset import Dataset, DatasetInfo, Episode
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import Score, score
from foldback_sim.teaching.demonstrator import Demonstrator, with_corner_mended
from foldback_sim.teaching.sketch import SketchedCloth
from foldback_tools.data.filming import filmed
from foldback_tools.trials.workers import run_all

DemonstrationKind: TypeAlias = Literal["best", "varied", "sketched"]
_SECOND_LOOKS = 0.15
"""A sketch shows each stage once, and this share of them both as it begins and as it picks."""
_ATTEMPTS = 20
"""How many scenes an episode may try before the flags are judged impossible."""


def _stops(actions: Actions, rng: np.random.Generator) -> list[int]:
    """Where to look: at both ends of each window, as a fold does, and at one step by chance."""
    ends = window_ends(find_key_actions(actions, KeyActionSettings()))
    return sorted(ends | {int(rng.integers(1, len(actions))), len(actions)})


def _route(world: World) -> Route:
    return with_corner_mended(world.garment, choose_route(world.garment, asked=world.scene))


def demonstrate(
    world: World, settings: IngestSettings, varied: bool = False
) -> tuple[Episode, Score]:
    """One demonstration, and how neat it left the garment."""
    rng, route = world.scene.random("demonstrator"), _route(world)
    demonstrator = Demonstrator(world.garment, world.cloth, route, rng if varied else None)
    camera, executor = IngestCamera(world, world.cell), ArmExecutor(LocalArms(world), world.cell)
    state = executor.begin()
    observations = {0: camera.observe(settings, state)}
    stages: list[Actions] = []
    for actions in demonstrator.stages(state.hands):
        done, start = sum(map(len, stages)), 0
        for stop in _stops(actions, rng):
            state, start = executor.execute(lead_in(state.hands, actions[start:stop])), stop
            observations[done + stop] = camera.observe(settings, state)
        stages.append(actions)
    return Episode(np.concatenate(stages), observations), score(world, paper_metrics=False)


def sketch(world: World, settings: IngestSettings) -> Episode:
    """A demonstration on cloth with no physics, seen only while the hands are empty."""
    rng, route = world.scene.random("demonstrator"), _route(world)
    cloth, camera = SketchedCloth(world.garment, rng), IngestCamera(world, world.cell)
    cloth.vertices = world.cloth.vertices
    state = ArmExecutor(LocalArms(world), world.cell).begin()
    observations = {0: camera.observe(settings, state)}
    stages: list[Actions] = []
    planned = Demonstrator(world.garment, cloth, route, rng).stages(state.hands)
    for move, actions in zip(route.moves, planned, strict=True):
        joints, done = check_motion(actions, state, world.cell), sum(map(len, stages))
        total = len(actions) * len(route.moves)
        for stop in (find_key_actions(actions, KeyActionSettings())[0].start, len(actions)):
            if stop == len(actions):
                cloth.make(move)
                world.cloth.vertices = cloth.vertices
            for arm in ARMS:
                world.push(arm, joints[stop - 1, arm])
            state = RobotState(world.time + TICK_SECONDS, joints[stop - 1], actions[stop - 1])
            needed = stop < len(actions) and done > 0
            if needed or (done + stop < total and rng.random() < _SECOND_LOOKS):
                observations[done + stop] = camera.observe(settings, state)
        stages.append(actions)
    return Episode(np.concatenate(stages), observations)


def _name(seed: int) -> str:
    return f"{seed:08d}"


def _succeed(
    settings: IngestSettings, manner: DemonstrationKind, video: bool, scene: Scene
) -> tuple[Episode, int]:
    """The episode of `scene.seed`, and how many failed demonstrations were dropped before it."""
    redraw, problem = scene.random("redraw"), ""
    for attempt in range(_ATTEMPTS):
        seed = int(redraw.integers(2**40, 2**62)) if attempt else scene.seed
        try:
            world = World(scene.model_copy(update={"seed": seed}))
            if manner == "sketched":
                return sketch(world, settings), attempt
            episode, result = demonstrate(world, settings, manner == "varied")
        except FoldBackError as error:
            problem = error.message
            continue
        if result.neat:
            return replace(episode, video=filmed(world, episode) if video else None), attempt
        problem = f"an untidy fold, {1000 * result.fold_error:.0f} mm from the ideal on average"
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
    manner: DemonstrationKind = "best",
    video: bool = False,
) -> dict[str, float | None]:
    """Fill a data set with the episodes of `count` seeds from `scene.seed`, keeping any it has."""
    scenes = [scene.model_copy(update={"seed": scene.seed + index}) for index in range(count)]
    return add_demonstrations(
        scenes, folder, workers, ray, ingest or IngestSettings(), manner, video
    )


def add_demonstrations(
    scenes: Sequence[Scene],
    folder: Path,
    workers: int | None,
    ray: str | None,
    ingest: IngestSettings,
    manner: DemonstrationKind,
    video: bool = False,
) -> dict[str, float | None]:
    """Likewise for scenes of one garment, each with a seed of its own."""
    if any(scene.start == "crumpled" for scene in scenes):
        raise bad_input("the demonstrator folds only a garment that lies flat or wrinkled")
    source = "sketched" if manner == "sketched" else "simulated"
    robot = cell_of_robot(scenes[0].robot).model.name
    info = DatasetInfo(garment=scenes[0].garment, ingest=ingest, source=source, robot=robot)
    dataset = Dataset.create(folder, info)
    have = set(dataset.names())
    count, scenes = len(scenes), [scene for scene in scenes if _name(scene.seed) not in have]
    seeds = [scene.seed for scene in scenes]
    results = run_all(partial(_succeed, ingest, manner, video), scenes, workers, ray)
    progress = tqdm(results, "demonstrations", count, initial=count - len(seeds))
    dropped = []
    for seed, (episode, failures) in zip(seeds, progress, strict=True):
        dataset.add(_name(seed), episode)
        dropped.append(failures)
    kept = len(seeds) / (len(seeds) + sum(dropped)) if seeds and manner != "sketched" else None
    return {
        "episodes": len(dataset.names()),
        "added": len(seeds),
        "dropped": sum(dropped),
        "demonstrator_neat": kept,
        "demonstrator_fs": kept,
    }
