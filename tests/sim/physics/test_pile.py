"""Several garments on one table."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_core.types import GARMENTS
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.crossings import crossings
from foldback_sim.physics.crumpling import move_fingertip
from foldback_sim.physics.fabric import Material
from foldback_sim.physics.piles.pile import Pile
from foldback_sim.scene import Scene

THIN, THICK = 0.001, 0.005
HERE, THERE = np.array([0.5, 0.0]), np.array([0.5, 0.6])
ALONG_Y = np.array([0.0, 1.0, 0.0])


def pile_of(*places):
    """Flat squares, of which the first is thick."""
    square = draw_garment(Scene(garment="napkin", size=(0.16, 0.16), rotate=0))
    thicknesses = THICK, THIN, THIN
    squares = [replace(square, material=Material(0.02, each, 0.5, 0.7)) for each in thicknesses]
    pile = Pile(squares[: len(places)])
    pile.tip_out(np.array(places))
    return pile


def heights(pile, index):
    return pile.vertices[pile.vertices_of[index], 2] - TABLE_Z


def lift(pile, place, height):
    tip = np.append(place, TABLE_Z + height)
    pile.pinch(0, tip, ALONG_Y)
    move_fingertip(pile, tip, tip + np.array([0, 0, 0.25]), 0.5)


def test_each_garment_rests_on_the_last_at_its_own_thickness():
    pile = pile_of(HERE, HERE + 0.004)
    assert np.median(heights(pile, 0)) == pytest.approx(THICK / 2, abs=3e-4)
    assert np.median(heights(pile, 1)) == pytest.approx(THICK + THIN / 2, abs=1.2e-3)
    assert crossings(pile.vertices, pile.triangles) == 0
    assert pile.slid_off(1)[:, 2].max() - TABLE_Z < THICK / 2


@pytest.mark.parametrize(("height", "lifted"), [(0.007, [False, True]), (0.0, [True, True])])
def test_a_shallow_pinch_lifts_one_garment_and_a_deep_one_both(height, lifted):
    pile = pile_of(HERE, HERE + 0.004)
    lift(pile, HERE, height)
    assert [heights(pile, index).min() > 0.05 for index in (0, 1)] == lifted


def test_only_what_moves_or_is_touched_is_stepped():
    pile = pile_of(HERE, HERE + 0.004, THERE)
    apart = pile.vertices[pile.vertices_of[2]]
    pile.pinch(0, tip := np.append(HERE, TABLE_Z + 0.007), ALONG_Y)
    move_fingertip(pile, tip, low := tip + np.array([0, 0, 0.03]), 0.3)
    assert pile.awake == (0, 1)
    move_fingertip(pile, low, tip + np.array([0, 0, 0.4]), 0.3)
    assert pile.awake == (1,)
    assert np.array_equal(pile.vertices[pile.vertices_of[2]], apart)


def test_a_mixed_pile_has_different_categories_and_seeds_on_one_table():
    scenes = Scene(garment="mixed", pile=6, seed=3).garments()
    assert {scene.garment for scene in scenes} == set(GARMENTS)
    assert len({scene.seed for scene in scenes}) == 6
    assert {scene.table_seed for scene in scenes} == {3}


def test_a_pile_needs_the_projects_own_engine():
    with pytest.raises(FoldBackError, match="only the physics xpbd"):
        Scene.parse({"pile": 2, "physics": "mujoco"})
