import sys
from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.scoring.reference import reference
from foldback_sim.scoring.scorer import LANDMARK_TOLERANCE
from foldback_sim.teaching.demonstrator import with_corner_mended

NAPKIN = Scene(garment="napkin", physics="mujoco", size=(0.3, 0.3), rotate=0, seed=1)


def pinched():
    """A napkin that the left hand holds between vertices, and the fingertips."""
    napkin = draw_garment(NAPKIN)
    cloth, tips = Cloth(napkin), np.zeros((2, 3))
    tips[0] = *(napkin.centre + np.array([0.131, 0.012])), TABLE_Z
    [place] = cloth.pinch(0, tips[0], np.array([1.0, 0, 0]))
    return cloth, tips, np.linalg.norm(cloth.flat - place, axis=1).argmin()


def test_a_wrinkled_napkin_is_flattened_and_stays_folded_and_its_reference_is_mujocos():
    napkin = draw_garment(NAPKIN.model_copy(update={"start": "wrinkled"}))
    route, ideal = with_corner_mended(napkin, choose_route(napkin)), napkin.mesh[0]
    assert (
        np.linalg.norm(Cloth(napkin).vertices[:, :2] - napkin.on_table(ideal), axis=1).max() > 0.03
    )
    ours, stages = reference(replace(napkin, physics="xpbd"), route), reference(napkin, route)
    for move, stage in zip(route.moves, stages, strict=True):
        ideal = move.apply(ideal)
        assert (
            np.linalg.norm(stage[:, :2] - napkin.on_table(ideal), axis=1).max() < LANDMARK_TOLERANCE
        )
    assert np.abs(stages - ours).max() > 0.005


def test_pinched_cloth_follows_the_hand_and_falls_when_let_go():
    cloth, tips, nearest = pinched()
    for _ in range(40):
        tips[0] += -0.001, 0, 0.002
        cloth.advance(0.02, tips)
    assert np.linalg.norm(cloth.vertices[nearest] - tips[0]) < 0.02
    cloth.release(0)
    cloth.settle(tips)
    assert cloth.at_rest
    assert cloth.vertices[nearest, 2] < TABLE_Z + 0.03


def test_divergence_is_an_error_that_lasts_and_never_flat_cloth(capfd):
    cloth, tips, _ = pinched()
    cloth.advance(0.1, tips + 0.01)
    before = cloth.vertices.copy()
    with pytest.raises(FoldBackError, match="diverged"):
        cloth.advance(0.02, tips + 1e12)
    cloth.release(0)
    with pytest.raises(FoldBackError, match="diverged"):
        cloth.settle(tips)
    assert np.array_equal(cloth.vertices, before)
    assert not capfd.readouterr().out


def test_without_mujoco_the_scene_is_refused_and_the_extra_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(FoldBackError, match=r"\[mujoco\]"):
        draw_garment(NAPKIN)
