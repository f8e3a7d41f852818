"""Episodes of flattening, by the teacher or by a network, kept as files of examples."""

import io
from pathlib import Path

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.formats.files import write_atomically
from foldback_core.types import GARMENTS, Array, Points
from foldback_garments.outline import box_centre, turned
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.reading import load_place_net, read_picture
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.teaching.true_places import true_places
from foldback_tools.training.places.examples import Example, Studio
from foldback_tools.training.places.rehearsal import Rehearsal

_MOST_MOVES = 12
_EYE = np.array([1.4, 0.0, 0.8])
_TEACHERS_SHARE = 0.3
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


def play_episode(seed: int, model: Path | None, photos: Path | None) -> tuple[list[Example], Array]:
    """Two examples of each state, in different cells, and the (S, V, 3) states."""
    scene = Scene(garment=GARMENTS[seed % len(GARMENTS)], seed=seed, start="crumpled")
    garment, rng = draw_garment(scene), scene.random("episode")
    rehearsal, shape = Rehearsal(scene, garment, Cloth(garment)), FlatShape(garment.outline)
    here, there = (Studio(garment, seed + index * _LOOKS, photos) for index in (1, 2))
    examples, states = [], []
    for _ in range(_MOST_MOVES):
        states.append(vertices := rehearsal.cloth.vertices.copy())
        shown = here.example(vertices), there.example(elsewhere(vertices, rng))
        examples += [each[1] for each in shown if each]
        if model and shown[0] and rng.random() > _TEACHERS_SHARE:
            if rehearsal.move(read_picture(load_place_net(model), shown[0][0])):
                continue
        if not rehearsal.move(true_places(garment, shape, vertices, _EYE)):
            break
    return examples, np.array(states, np.float32)


def write_episode(folder: Path, model: Path | None, photos: Path | None, seed: int) -> None:
    examples, states = play_episode(seed, model, photos)
    arrays = {
        f"{name}_{i}": part
        for i, each in enumerate(examples)
        for name, part in each._asdict().items()
    }
    np.savez_compressed(data := io.BytesIO(), states=states, count=len(examples), **arrays)
    write_atomically(folder / f"{seed}.npz", data.getvalue())


def read_episode(path: Path) -> list[Example]:
    with np.load(path) as arrays:
        count = int(arrays["count"])
        return [Example(*(arrays[f"{name}_{i}"] for name in Example._fields)) for i in range(count)]
