import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.types import GARMENTS
from foldback_sim.cell.categories import CATEGORIES, draw_garment, strategies_for
from foldback_sim.outlines import Cut
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.scoring.reference import reference
from foldback_sim.scoring.scorer import LANDMARK_TOLERANCE, moved_landmarks, top_down_mask

STAGES = {"napkin": {2}, "towel": {2, 3}, "pants": {2}}


def preferred(name, garment):
    return next(strategy for strategy in strategies_for(name, garment) if strategy.preferred)


@pytest.mark.parametrize("name", GARMENTS)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), cut=st.sampled_from(["usual", "unusual"]))
def test_every_garment_is_meshed_whole_and_each_stage_has_room_for_a_retry(name, seed, cut):
    garment = draw_garment(Scene(garment=name, seed=seed, cut=cut))
    outline, strategy = shapely.Polygon(garment.outline), preferred(name, garment)
    assert outline.is_valid
    assert top_down_mask(*garment.mesh).area == pytest.approx(outline.area, rel=0.02)
    assert len(strategy.folds) in STAGES.get(name, {5})
    assert all(len(vertices) for vertices in moved_landmarks(garment, strategy))
    for fold in strategy.folds:
        assert all(np.linalg.norm(spots[1] - spots[0]) > 0.04 for spots in fold.grips.values())


@pytest.mark.parametrize("name", CATEGORIES)
def test_the_size_is_the_outlines_box(name):
    size = np.mean(CATEGORIES[name].width), 0.45
    assert np.ptp(draw_garment(Scene(garment=name, size=size)).outline, axis=0) == pytest.approx(
        size
    )


def test_an_unusual_cut_lies_outside_the_usual_range():
    cut = Cut(np.random.default_rng(0), unusual=True)
    distances = np.abs([cut.between(-1, 1) for _ in range(100)])
    assert distances.min() >= 1
    assert distances.max() <= 1.5


@pytest.mark.parametrize(
    ("name", "share"), [("pants", 0.33), ("long-tshirt", 0.2), ("shirt", 0.25)]
)
def test_a_stack_stays_folded(name, share):
    garment = draw_garment(Scene(garment=name, seed=1))
    folded = reference(garment, preferred(name, garment))[-1]
    flat_area = top_down_mask(*garment.mesh).area
    assert top_down_mask(folded, garment.mesh[1]).area < share * flat_area


@pytest.mark.parametrize("seed", range(4))
def test_a_wrinkle_stays_until_it_is_flattened(seed):
    garment = draw_garment(Scene(garment="napkin", seed=seed, start="wrinkled"))
    flat = garment.on_table(garment.mesh[0])
    before, after = Cloth(garment).vertices, reference(garment, preferred("napkin", garment))[0]
    assert np.linalg.norm(before[:, :2] - flat, axis=1).max() > LANDMARK_TOLERANCE
    assert np.linalg.norm(after[:, :2] - flat, axis=1).max() < 0.015
