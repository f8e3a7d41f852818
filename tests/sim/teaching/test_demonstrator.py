import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.robot.motion import check_motion
from foldback_core.types import GARMENTS
from foldback_garments.routes.paths import searched_shapes
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.scoring.neat import judge_neatness
from foldback_sim.scoring.reference import demonstrate
from foldback_sim.teaching.demonstrator import Demonstrator, with_corner_mended
from foldback_sim.teaching.fingertips import AT_HOME as HANDS
from foldback_sim.teaching.search import search_shape
from foldback_sim.teaching.sketch import SketchedCloth
from support.lagging_arms import AT_HOME


@pytest.mark.parametrize("name", GARMENTS)
def test_the_arms_can_follow_the_route_and_its_sketch_folds_the_garment(name):
    for seed in range(4):
        garment = draw_garment(Scene(garment=name, seed=seed))
        route, cloth = choose_route(garment), SketchedCloth(garment, np.random.default_rng(seed))
        stages = []
        planned = Demonstrator(garment, cloth, route, None).stages(HANDS)
        for move, actions in zip(route.moves, planned, strict=True):
            stages.append(actions)
            cloth.make(move)
        check_motion(np.concatenate(stages), AT_HOME, Cell())
        assert judge_neatness(garment, cloth.vertices).fold_error < 0.03


def test_a_garment_with_a_fold_out_of_reach_is_dragged_nearer():
    garment = draw_garment(Scene(garment="towel", size=(0.7, 0.8), rotate=90))
    assert "drag" in [move.kind for move in choose_route(garment).moves]


def test_an_adult_tshirt_of_soft_jersey_ends_neat_and_as_high_as_a_real_one():
    garment = draw_garment(Scene(garment="tshirt", size=(0.72, 0.68), bending=0.015, seed=1))
    result = judge_neatness(garment, demonstrate(garment, choose_route(garment))[-1])
    assert result.neat
    assert result.height == pytest.approx(0.030, abs=0.013)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_wrinkle_stays_until_it_is_flattened(seed):
    garment = draw_garment(Scene(garment="napkin", seed=seed, start="wrinkled", size=(0.3, 0.3)))
    flat = garment.on_table(garment.mesh[0])
    route = with_corner_mended(garment, choose_route(garment))
    before, after = Cloth(garment).vertices, demonstrate(garment, route)[0]
    assert np.linalg.norm(before[:, :2] - flat, axis=1).max() > 0.03
    assert np.linalg.norm(after[:, :2] - flat, axis=1).max() < 0.02


def test_the_search_moves_toward_the_shapes_that_cost_least():
    def higher_is_better(work, scenes):
        _kind, _shapes, trials = work.args
        return [[-shape.release for shape in trials]]

    generations = search_shape("first-half", searched_shapes(), 1, 0, higher_is_better)
    *_, (shape, _) = (next(generations) for _ in range(8))
    assert shape.release > searched_shapes()["first-half"].release + 0.01
