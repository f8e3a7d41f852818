"""Whatever an outline file may hold can be scored."""

import json

import numpy as np
import pytest

from foldback_garments.folds.asking import strategies_for
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.scoring.neat import judge_neatness
from foldback_sim.scoring.scorer import followed_route
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_sim.teaching.fingertips import AT_HOME

VEST_SIDE = {
    "hem": (0.22, 0.0),
    "armpit": (0.22, 0.42),
    "cuff_low": (0.19, 0.46),
    "cuff_high": (0.15, 0.56),
    "shoulder": (0.15, 0.66),
    "neck": (0.09, 0.66),
}


def vest(**right):
    marks = {f"{name}_right": point for name, point in (VEST_SIDE | right).items()}
    marks |= {f"{name}_left": (-x, y) for name, (x, y) in reversed(VEST_SIDE.items())}
    return {"category": "tshirt", "outline": list(marks.values()), "landmarks": marks}


def rag(points, corners):
    marks = {f"corner_{number}": points[index] for number, index in enumerate(corners)}
    return {"category": "towel", "outline": points, "landmarks": marks}


def ell(width):
    return rag(
        [(0, 0), (0.5, 0), (0.5, width), (width, width), (width, 0.5), (0, 0.5)], (0, 1, 4, 5)
    )


SOCK = rag([(0, 0), (0.1, 0), (0.1, 0.2), (0.22, 0.34), (0.15, 0.4), (0, 0.25)], (0, 1, 3, 4))
ONE_SLEEVE = vest(cuff_low=(0.36, 0.46), cuff_high=(0.36, 0.6))


def garment_of(contents, folder):
    (path := folder / "outline.json").write_text(json.dumps(contents))
    return draw_garment(Scene(outline=str(path)))


@pytest.mark.parametrize("contents", [vest(), ONE_SLEEVE, SOCK, ell(0.06), ell(0.025)])
def test_an_odd_shape_is_judged_and_any_reference_for_it_is_finite(tmp_path, contents):
    cloth = Cloth(garment := garment_of(contents, tmp_path))
    assert not judge_neatness(garment, cloth.vertices).neat
    if route := followed_route(garment, [cloth.vertices], Scene()):
        stages = Demonstrator(garment, cloth, route, None).stages(AT_HOME)
        assert np.isfinite(np.concatenate(list(stages))).all()


@pytest.mark.parametrize(("contents", "most_stages"), [(vest(), 2), (ONE_SLEEVE, 3)])
def test_a_top_has_stages_only_for_the_sleeves_that_it_has(tmp_path, contents, most_stages):
    garment = garment_of(contents, tmp_path)
    assert max(len(each.stages) for each in strategies_for(garment.shape, Scene())) == most_stages
    assert followed_route(garment, [Cloth(garment).vertices], Scene())
