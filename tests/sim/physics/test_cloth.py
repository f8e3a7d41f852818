import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.grasps import FaultRates, Grasps
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.crossings import crossings
from foldback_sim.rectangles import towel_strategies
from foldback_sim.scene import Scene
from foldback_sim.scoring.reference import demonstrate
from foldback_sim.scoring.scorer import top_down_mask


@pytest.mark.parametrize(("rotate", "layers"), [(0, 4), (90, 6)])
def test_a_folded_towel_is_a_stack_whose_layers_do_not_cross(rotate, layers):
    towel = draw_garment(Scene(size=(0.35, 0.55), rotate=rotate))
    folded = demonstrate(towel, towel_strategies(towel)[0], None)[-1]
    triangles = towel.mesh[1]
    assert top_down_mask(folded, triangles).area == pytest.approx(0.35 * 0.55 / layers, rel=0.25)
    assert 0.004 * (layers - 1) < folded[:, 2].max() - TABLE_Z < 0.05
    assert crossings(folded, triangles) == 0
    assert crossings(folded + np.random.default_rng(0).normal(0, 0.004, folded.shape), triangles)


@pytest.mark.parametrize(
    ("beyond_edge", "height", "held"),
    [(-0.015, 0.0, True), (0.015, 0.0, True), (0.03, 0.0, False), (-0.015, 0.012, False)],
)
def test_only_cloth_between_the_fingers_is_held(beyond_edge, height, held):
    towel = draw_garment(Scene(size=(0.3, 0.5), rotate=0))
    cloth = Cloth(towel)
    tip = np.array([*towel.centre, TABLE_Z]) + np.array([0.15 + beyond_edge, 0, height])
    cloth.pinch(0, tip, np.array([1.0, 0, 0]))
    assert cloth.holds(0) == held


def test_about_a_tenth_of_well_aimed_grasps_fail():
    towel = draw_garment(Scene(size=(0.35, 0.55), rotate=0))
    cloth, failures, tip = Cloth(towel), [], np.eye(4)
    for seed in range(1000):
        tip[:3, 3] = towel.centre[0] + 0.16, towel.centre[1] + 0.26 * np.sin(seed), TABLE_Z
        grasps = Grasps(Scene(seed=seed), towel, cloth, FaultRates())
        grasps.close(0, tip, 0.0)
        grasps.lift(np.tile(tip[:3, 3] + [0, 0, 0.07], (2, 1)), 1.0)
        failures.append(grasps.log[0].failure)
    assert set(failures) == {None, "miss", "slip", "bad-spot"}
    assert 0.09 <= np.mean([failure is not None for failure in failures]) <= 0.15
