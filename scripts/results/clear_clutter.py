"""Clutter that is in the way of nothing, which only a rehearsal of the fold can tell."""

from dataclasses import replace
from itertools import islice

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z
from foldback_core.settings import Task
from foldback_sim.cell.scenery.clutter import Thing, draw_clutter
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import run_trial

CLEARANCE = 0.15  # m
_TALLEST_THING = 0.29  # m
_FRAME_STRIDE = 3
_GRID = 0.01  # m
_DRAWS = 400


def _swept(world: World) -> shapely.Geometry:
    """The places over which the cloth has been, or an arm that was low enough to near a thing."""
    places = []
    for frame in islice(world.frames, 0, None, _FRAME_STRIDE):
        arms = world.room.arms.triangles(frame.joints, frame.opening, frame.tip_errors)[0]
        low = arms[arms[:, 2] < TABLE_Z + _TALLEST_THING + CLEARANCE]
        places.append(np.unique(np.rint(np.vstack([low, frame.vertices])[:, :2] / _GRID), axis=0))
    return shapely.multipoints(np.unique(np.vstack(places), axis=0) * _GRID)


def world_with_clear_clutter(scene: Scene, task: Task, count: int) -> World:
    """With the nearest things, of many that are drawn, that are `CLEARANCE` from every motion."""
    swept, world = _swept(run_trial(scene, task, paper_metrics=False).world), World(scene)
    cloth, aside, rng = world.cloth.vertices, np.array(world.cell.aside), scene.random("clutter")
    drawn = (draw_clutter(1, cloth, aside, rng)[0] for _ in range(_DRAWS))
    gaps = {thing: thing.footprint.distance(swept) for thing in drawn}
    things: list[Thing] = []
    for thing in sorted(gaps, key=gaps.__getitem__):
        if gaps[thing] >= CLEARANCE and all(thing.footprint.disjoint(t.footprint) for t in things):
            things.append(thing)
    world.room = replace(world.room, things=tuple(things[:count]))
    return world
