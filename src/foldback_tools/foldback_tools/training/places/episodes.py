"""Episodes of flattening, by the teacher or by a network, kept as files of examples."""

import io
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.formats.files import write_atomically
from foldback_core.types import GARMENTS, Points
from foldback_garments.outline import box_centre, turned
from foldback_garments.places.reading import load_place_net, read_picture
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.mesh import SPACING
from foldback_sim.scene import Scene
from foldback_sim.teaching.hanging import LayTable
from foldback_tools.training.places.examples import Example, Studio, Subject
from foldback_tools.training.places.rehearsal import Rehearsal

_CATEGORIES = (*GARMENTS, *GARMENTS, "pants", "tshirt", "hoodie", "sleeveless", "skirt")
_FINE_SHARE = 0.08
"""Of the garments, which keep the cell's own mesh. A coarse one moves three times as fast."""
_COARSE_VERTICES = 600
_COARSEST = 0.028  # m
_FOLDED_SHARE = 0.12
_CROOKEDNESS = 0.1  # of a fold's line: in radians, and as a share of the cloth's width
_ROLL = 0.008  # m
_STATES_A_LOOK = 3
_MOVED_SHARE = 0.25
"""Of the states, which are shown a second time, elsewhere."""
_MOST_MOVES = 10
_EYE = np.array([1.4, 0.0, 0.8])
_TEACHERS_SHARE = 0.2
"""Of a network's moves, so that its episodes too reach the states near the end."""
_ROOM = np.array([0.84, 1.1])
"""A garment is shown anywhere in a rectangle of this size on the table, m."""
_LOOKS = 2**40
"""Added to an episode's seed, it gives the seeds of the cells that show it."""


def elsewhere(vertices: Points, rng: np.random.Generator) -> Points:
    """Turned and moved at random, if it then fits on the table."""
    places = turned(vertices[:, :2], rng.uniform(0, 2 * np.pi))
    spare = (_ROOM - np.ptp(places, axis=0)) / 2
    if spare.min() < 0:
        return vertices
    places += TABLE_MIDDLE - box_centre(places) + spare * rng.uniform(-1, 1, 2)
    return np.column_stack([places, vertices[:, 2]])


class Episode(NamedTuple):
    examples: list[Example]
    table: LayTable


def _folded(vertices: Points, turn: float, rng: np.random.Generator) -> Points:
    """With what lies beyond a line near its middle turned over, around a roll."""
    outward = turned(np.array([1.0, 0]), turn + rng.normal(0, _CROOKEDNESS))
    along = vertices[:, :2] @ outward
    beyond = along - np.interp(rng.normal(0.5, _CROOKEDNESS), (0, 1), (along.min(), along.max()))
    axis = vertices[:, 2].max() + _ROLL
    angles, radii = np.clip(beyond / _ROLL, 0, np.pi), axis - vertices[:, 2]
    shifts = radii * np.sin(angles) - beyond.clip(0) - (beyond - np.pi * _ROLL).clip(0)
    places = vertices[:, :2] + np.outer(shifts, outward)
    return np.column_stack([places, axis - radii * np.cos(angles)])


def _start(garment: Garment, rng: np.random.Generator) -> Cloth:
    """A heap, or else a fold, as one that is begun again would be."""
    if rng.random() > _FOLDED_SHARE:
        return Cloth(garment)
    cloth = Cloth(replace(garment, crumpling=None))
    for quarters in rng.integers(4, size=rng.integers(1, 3)):
        cloth.lay(_folded(cloth.vertices, garment.yaw + quarters * np.pi / 2, rng))
    return cloth


def play_episode(seed: int, model: Path | None, photos: Path | None) -> Episode:
    """With no grasp faults, since a failed move leaves no new state to learn from."""
    category = _CATEGORIES[seed % len(_CATEGORIES)]
    scene = Scene(garment=category, seed=seed, start="crumpled", faults=False)
    garment, rng = draw_garment(scene), scene.random("episode")
    if rng.random() > _FINE_SHARE:
        spacing = np.sqrt(shapely.Polygon(garment.outline).area / _COARSE_VERTICES)
        garment = replace(garment, spacing=float(spacing.clip(SPACING, _COARSEST)))
    rehearsal, subject, examples = (
        Rehearsal(scene, garment, _start(garment, rng)),
        Subject(garment),
        [],
    )
    for index in range(_MOST_MOVES + 1):
        if index % _STATES_A_LOOK == 0:
            studio = Studio(subject, seed + (index + 1) * _LOOKS, photos)
        vertices = rehearsal.cloth.vertices.copy()
        here = studio.example(vertices)
        there = studio.example(elsewhere(vertices, rng)) if rng.random() < _MOVED_SHARE else None
        examples += [each[1] for each in (here, there) if each]
        if index == _MOST_MOVES:
            break
        network = load_place_net(model) if model and rng.random() > _TEACHERS_SHARE else None
        if network and here and rehearsal.move(read_picture(network, here[0])):
            continue
        if not rehearsal.move(subject.true_places(vertices, _EYE)):
            break
    return Episode(examples, subject.table)


def write_episode(path: Path, episode: Episode) -> None:
    arrays = {name: part.astype(np.float16) for name, part in episode.table._asdict().items()}
    for index, example in enumerate(episode.examples):
        arrays |= {f"{name}_{index}": part for name, part in example._asdict().items()}
    np.savez_compressed(data := io.BytesIO(), count=len(episode.examples), **arrays)
    write_atomically(path, data.getvalue())


def read_episode(path: Path) -> Episode:
    with np.load(path) as arrays:
        indices = range(int(arrays["count"]))
        examples = [Example(*(arrays[f"{name}_{i}"] for name in Example._fields)) for i in indices]
        return Episode(examples, LayTable(*(arrays[name] for name in LayTable._fields)))
