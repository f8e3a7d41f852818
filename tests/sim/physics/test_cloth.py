from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.settings import FoldChoice
from foldback_garments.folds.neatness import fold_error
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.grasps import FaultRates, Grasps
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.crossings import crossings
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.fabric import Material, make_fabric
from foldback_sim.physics.mesh import SPACING, triangulate
from foldback_sim.physics.xpbd_engine import XpbdEngine
from foldback_sim.scene import Scene
from foldback_sim.scoring.reference import demonstrate
from foldback_sim.scoring.scorer import top_down_mask
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_sim.teaching.fingertips import AT_HOME, perform


def cantilever(bending_length, overhang):
    """The tip's drop over its reach, for a strip that a weight holds on the table's edge."""
    cells = round(overhang / SPACING - 0.5)
    pitch = overhang / (cells + 0.5)  # A hinge bends for the half cell behind it too.
    corners = pitch * np.array([[-4, -2], [cells, -2], [cells, 2], [-4, 2]])
    flat, triangles = triangulate(corners, pitch)
    material = Material(bending_length, 0.002, 0.9, 0.5)
    fabric = make_fabric(flat, triangles, material, table_z=-0.001, table_end=pitch / 4)
    engine, vertices = XpbdEngine(fabric), np.pad(flat, ((0, 0), (0, 1)))
    weights = fabric.weights.copy()
    for share in np.minimum(np.arange(70) / 60, 1):
        fabric.weights[:] = np.where(flat[:, 0] > pitch / 2, share * weights, 30)
        engine.step(vertices, Pinches.empty(), np.zeros((2, 2, 3)), 10)
    x, _, z = vertices[flat[:, 0] > (cells - 0.1) * pitch].mean(axis=0)
    return -z / (x + pitch / 2)


@pytest.mark.parametrize(
    ("bending_length", "cubed_ratio", "drop"),
    [(0.034, 1, 0.125), (0.034, 8, 0.885), (0.034, 100, 5.88), (0.018, 8, 0.885)],
)
def test_a_strip_hangs_as_a_heavy_elastica_does(bending_length, cubed_ratio, drop):
    overhang = bending_length * cubed_ratio ** (1 / 3)
    assert cantilever(bending_length, overhang) == pytest.approx(drop, rel=0.12)


def test_a_folded_towel_is_a_low_stack_whose_layers_do_not_cross():
    towel = draw_garment(Scene(size=(0.35, 0.55), rotate=0, bending=0.022))
    folded, triangles = demonstrate(towel, choose_route(towel))[-1], towel.mesh[1]
    assert top_down_mask(folded, triangles).area == pytest.approx(0.35 * 0.55 / 4, rel=0.2)
    # A real towel stands 38 mm after two casual folds. A mesh that locks stands far higher.
    assert 3 * towel.material.thickness < folded[:, 2].max() - TABLE_Z < 0.043
    assert crossings(folded, triangles) == 0
    assert crossings(folded + np.random.default_rng(0).normal(0, 0.004, folded.shape), triangles)


def folded_towel(thickness, fold):
    towel = draw_garment(Scene(size=(0.35, 0.55), rotate=0, bending=0.022))
    towel = replace(towel, material=towel.material._replace(thickness=thickness))
    cloth, route = Cloth(towel), choose_route(towel, asked=FoldChoice(fold=fold))
    *_, folded = perform(cloth, Demonstrator(towel, cloth, route, None).stages(AT_HOME))
    return cloth, folded


def test_a_fold_that_is_dragged_slowly_does_not_creep_apart():
    cloth, folded = folded_towel(0.003, "quarters")
    tip = np.array([folded[:, 0].mean(), folded[:, 1].max() - 0.03, TABLE_Z])
    cloth.pinch(0, tip, np.array([0.0, 1.0, 0.0]))
    for travel in np.linspace(0, 0.4, 300):
        cloth.advance(0.02, np.array([[0, travel, 0], [0, 0, 0]]) + tip)
    assert (cloth.vertices - folded)[:, 1].mean() > 0.37
    assert fold_error(cloth.vertices[:, :2], folded[:, :2]) < 0.006


def test_a_thick_fold_does_not_creep_open():
    cloth, folded = folded_towel(0.006, "thirds")
    for _ in range(30):
        cloth.lay(cloth.vertices)  # It wakes the cloth, which is not stepped while at rest.
    assert np.linalg.norm(cloth.vertices - folded, axis=1).mean() < 0.0005


@pytest.mark.parametrize("friction", [0.3, 0.9])
def test_cloth_slides_as_far_as_the_tables_friction_lets_it(friction):
    """A sheet that starts at 0.7 m/s stops after v^2 / 2 mu g, less the air's share."""
    flat, triangles = triangulate(0.05 * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
    engine = XpbdEngine(make_fabric(flat, triangles, Material(0.02, 0.002, friction, 0.5), -0.001))
    vertices = np.pad(flat, ((0, 0), (0, 1)))
    engine._state.v[:, 0] = 0.7
    engine.step(vertices, Pinches.empty(), np.zeros((2, 2, 3)), 200)
    braking, drag = friction * 9.81, 4.0
    expected = 0.7 / drag - braking / drag**2 * np.log1p(0.7 * drag / braking)
    assert (vertices[:, 0] - flat[:, 0]).mean() == pytest.approx(expected, rel=0.1)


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
        grasps = Grasps(Scene(seed=seed), [towel], cloth, FaultRates())
        grasps.close(0, tip, 0.0)
        grasps.lift(np.tile(tip[:3, 3] + [0, 0, 0.07], (2, 1)), 1.0)
        failures.append(grasps.log[0].failure)
    assert set(failures) == {None, "miss", "slip", "bad-spot"}
    assert 0.09 <= np.mean([failure is not None for failure in failures]) <= 0.15


def test_a_grasp_that_holds_too_far_in_catches_cloth_that_the_fingertips_miss():
    towel, tip = draw_garment(Scene(size=(0.3, 0.5), rotate=0)), np.eye(4)
    tip[:3, 3], failures = (towel.centre[0] + 0.17, towel.centre[1], TABLE_Z), []
    for depth in (0, 0.015):
        grasps = Grasps(Scene(faults=False), [towel], Cloth(towel), FaultRates(grip_depth=depth))
        grasps.close(0, tip, 0.0)
        failures.append(grasps.log[0].failure)
    assert failures == ["off-cloth", None]
