"""Places on the flat garment: distances through the cloth, flatness, and the shipped network."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_garments.outline import turned
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.flatness import flatness_of
from foldback_garments.places.place_map import Places
from foldback_garments.places.reading import read_places
from support.flaps import true_map, turn_over
from support.simulated_views import Bench

PANTS = np.array([[-2, 0], [2, 0], [2, 8], [0.5, 8], [0, 2], [-0.5, 8], [-2, 8]]) / 10
TOWEL = FlatShape(np.array([[-2, -3], [2, -3], [2, 3], [-2, 3]]) / 10)
GRID = np.mgrid[-0.195:0.2:0.01, -0.295:0.3:0.01].reshape(2, -1).T


def flatness(places, points):
    laid = np.column_stack([turned(points, 1.0) + np.array([0.7, 0.1]), np.zeros(len(points))])
    return flatness_of(Places(laid, places, np.ones(len(places)), TOWEL))


def test_the_way_from_cuff_to_cuff_goes_round_by_the_crotch():
    shape, cuffs = FlatShape(PANTS), np.array([[-0.12, 0.78], [0.12, 0.78]])
    way = shape.distances_from(cuffs[:1])[0, shape.nearest_nodes(cuffs[1])]
    assert way == pytest.approx(2 * np.hypot(0.12, 0.58), abs=0.07)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_flat_garment_has_no_disorder_whichever_face_is_up(mirror):
    found = flatness(GRID, GRID * (mirror, 1))
    assert found.disorder < 1e-6 and found.open_share == 1 and found.pose.mirror == mirror


def test_an_end_that_is_tucked_out_of_sight_is_out_of_place():
    shown = GRID[GRID[:, 1] < 0.18]
    found, tucked = flatness(shown, shown), TOWEL.nodes[:, 1] > 0.25
    assert found.hidden[tucked].all() and found.errors[tucked].min() > 0.12
    assert found.errors[TOWEL.nodes[:, 1] < 0.17].max() < 1e-6


@pytest.mark.parametrize("garment", ["towel", "pants", "tshirt"])
def test_the_network_gives_a_flat_garments_points_their_places(garment):
    bench = Bench(garment=garment, seed=3, depth="sharp")
    seen, laid = read_places(bench.look()), bench.world.garment
    truth = turned(seen.points[:, :2] - laid.centre, -laid.yaw)
    assert np.median(np.linalg.norm(abs(truth) - abs(seen.places), axis=1)) < 0.025
    assert seen.disorder < 0.012 and seen.confidence.mean() > 0.7


def test_the_network_sees_that_a_sleeve_is_missing_even_without_a_photo():
    bench = Bench(garment="tshirt", seed=2, size=(0.8, 0.5), rotate=0, depth="sharp")
    turn_over(bench, bench.world.garment.shape.landmarks["armpit_right"], np.array([1, 0]))
    view, truth = bench.look(), true_map(bench).disorder
    for seen in (read_places(view), read_places(replace(view, photo=None))):
        assert truth / 2.5 < seen.disorder < 2.5 * truth
