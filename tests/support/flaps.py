"""Simulated garments that lie in a known way, and the truth about their places."""

import numpy as np

from foldback_tools.training.places.examples import Subject

OVERHEAD = np.array([0.68, 0.0, 2.0])


def turn_over(bench, point, outward):
    """What lies beyond that line of the flat garment is laid on the rest."""
    world = bench.world
    beyond = np.maximum((world.cloth.flat - point) @ outward, 0)
    vertices = world.cloth.vertices.copy()
    vertices[:, :2] = world.garment.on_table(world.cloth.flat - 2 * np.outer(beyond, outward))
    vertices[:, 2] += np.minimum(beyond, 0.015)
    world.cloth.lay(vertices)
    world.advance(0.5)


def true_map(bench):
    return Subject(bench.world.garment).true_places(bench.world.cloth.vertices, OVERHEAD)
