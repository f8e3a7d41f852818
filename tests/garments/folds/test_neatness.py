import numpy as np
import pytest

from foldback_core.settings import FoldChoice
from foldback_core.types import GARMENTS
from foldback_garments.cuts import draw_outline
from foldback_garments.folds.asking import MOST_FOOTPRINT, strategies_for
from foldback_garments.folds.neatness import neatness, thickest_stack
from foldback_garments.outline import turned
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.mesh import triangulate
from foldback_sim.scene import Scene

TOWEL = draw_outline("towel", np.random.default_rng(0), (0.4, 0.58))
MESH = triangulate(TOWEL.points)
STRATEGY = strategies_for(TOWEL, FoldChoice())[0]
IDEAL = STRATEGY.fold(MESH[0])


def judged(points, height=0.02, bending_length=0.015):
    final = np.column_stack([points, np.full(len(points), 0.005)])
    final[0, 2] = height
    return neatness(STRATEGY, MESH, final, 0.003, bending_length)


def test_the_ideal_fold_is_neat_wherever_it_lies():
    result = judged(turned(IDEAL, 2.0) + np.array([0.7, -0.1]))
    assert result.neat
    assert (result.fold_error, result.protrusion) == pytest.approx((0, 0), abs=1e-6)


def test_one_corner_that_sticks_out_is_not_neat():
    points = IDEAL.copy()
    points[points[:, 0].argmax(), 0] += 0.03
    result = judged(points)
    assert (result.neat, result.fold_error < 0.001) == (False, True)
    assert result.protrusion == pytest.approx(0.03, abs=0.001)


def test_a_small_heap_within_the_outline_is_not_neat():
    result = judged(IDEAL.mean(axis=0) + 0.6 * (IDEAL - IDEAL.mean(axis=0)))
    assert (result.neat, result.protrusion) == (False, 0)


@pytest.mark.parametrize(("bending_length", "limit"), [(0.015, 0.042), (0.03, 0.057)])
def test_a_tent_is_not_neat(bending_length, limit):
    assert judged(IDEAL, limit - 0.001, bending_length).neat
    assert not judged(IDEAL, limit + 0.001, bending_length).neat


@pytest.mark.parametrize("name", GARMENTS)
def test_strategies_keep_the_cloth_whole_and_fold_it_small(name):
    for seed in range(3):
        outline = draw_outline(name, np.random.default_rng(seed))
        strategies = strategies_for(outline, FoldChoice())
        assert len({strategy.name for strategy in strategies}) == len(strategies)
        for strategy in strategies[::3]:
            flat, folded = strategy.layers[0][0], strategy.layers[-1]
            assert sum(layer.area for layer in folded) == pytest.approx(flat.area, rel=1e-3)
            assert thickest_stack(folded) >= 4
        assert any(
            strategy.footprint_share <= MOST_FOOTPRINT[outline.family] for strategy in strategies
        )


def test_layers_whose_edges_all_but_coincide_have_a_footprint():
    pants = draw_garment(Scene(garment="pants", seed=30204)).shape
    assert all(
        0.2 < strategy.footprint_share < 0.5 for strategy in strategies_for(pants, FoldChoice())
    )
