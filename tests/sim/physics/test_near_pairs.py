"""The search for near pairs, against trying every pair."""

from itertools import combinations, product

import numpy as np
import pytest

from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.clusters import Sweep, fit, make_clusters, topology
from foldback_sim.physics.contacts import Contacts, add_contacts
from foldback_sim.physics.fabric import make_fabric
from foldback_sim.physics.near_pairs import find_pairs
from foldback_sim.scene import Scene

REACH, ROOM = 0.006, 20_000


def touching(x, pairs, edges):
    floats = np.zeros((2, ROOM, 4), np.float32)
    found = Contacts(np.zeros((ROOM, 4), np.uint32), *floats, np.zeros(ROOM, np.float32))
    count = add_contacts(x, 0 * x, pairs, edges, np.float32(0.99 * REACH), found, 0)
    return sorted(map(tuple, found.vertices[:count].tolist()))


@pytest.mark.parametrize("edges", [False, True])
def test_a_contact_joins_the_nearest_points_of_its_pair(edges):
    rng, count = np.random.default_rng(0), 203
    below = [[0, 0, 0], [-1, -1, -1], [1, -1, -1], [0, 2, -1]]
    across = [[-1, 0, 0], [1, 0, 0], [0, -1, -1], [0, 1, -1]]
    x = np.zeros((count, 4, 4), np.float32)
    x[..., :3] = 0.002 * (
        np.array(across if edges else below) + rng.uniform(-0.1, 0.1, (count, 4, 3))
    )
    pairs = np.arange(4 * count, dtype=np.uint32).reshape(-1, 4)
    found = Contacts(0 * pairs, *np.zeros((2, count, 4), np.float32), np.zeros(count, np.float32))
    flat = x.reshape(-1, 4)
    assert add_contacts(flat, 0 * flat, pairs, edges, np.float32(REACH), found, 0) == count
    assert np.array_equal(found.vertices, pairs)
    sides = x[:, 3] - x[:, 2], x[:, 1] - x[:, 0 if edges else 2]
    for side in sides:
        assert abs((found.normals * side).sum(axis=1)).max() < 1e-7
    assert found.normals[:, 2].min() > 0.9


@pytest.mark.parametrize("edges", [False, True])
def test_every_pair_that_touches_in_a_heap_is_found_once_however_fast_it_is_carried(edges):
    napkin = draw_garment(Scene(garment="napkin", size=(0.28, 0.28), start="crumpled"))
    fabric = make_fabric(*napkin.mesh, napkin.material, 0.0)
    x = np.pad(Cloth(napkin).vertices, ((0, 0), (0, 1))).astype(np.float32)
    if edges:
        first = second = make_clusters(fabric.flat, fabric.edges)
        every = combinations(first.parts[: len(fabric.edges)].tolist(), 2)
    else:
        vertices = np.arange(len(x), dtype=np.uint32)[:, None]
        first, second = (make_clusters(fabric.flat, each) for each in (vertices, fabric.triangles))
        every = product(vertices.tolist(), fabric.triangles.tolist())
    every = np.array([a + b for a, b in every if len({*a, *b}) == 4], np.uint32)
    sweep = Sweep(x, 0 * x + np.float32([0.03, 0, 0, 0]), np.float32(REACH), np.ones(len(x), bool))
    for clusters in (first, second):
        fit(sweep, clusters, clusters.parts.shape[1])
    pairs = np.zeros((ROOM, 4), np.uint32)
    count = find_pairs(sweep, first, second, topology(first, second), edges, pairs)
    assert 50 < count < len(every) / 20
    assert touching(x, pairs[:count], edges) == touching(x, every, edges)
