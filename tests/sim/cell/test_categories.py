import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.errors import FoldBackError
from foldback_core.types import GARMENTS
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.cuts import draw_outline
from foldback_garments.outline_file import write_outline
from foldback_sim.cell.categories import CATEGORIES, draw_garment
from foldback_sim.physics.mesh import areas
from foldback_sim.scene import Scene


@pytest.mark.parametrize("name", GARMENTS)
@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6))
def test_every_garment_is_meshed_whole_and_lies_in_the_folding_area(name, seed):
    garment = draw_garment(Scene(garment=name, seed=seed))
    area = shapely.Polygon(garment.outline).area
    assert np.abs(areas(*garment.mesh)).sum() == pytest.approx(area, rel=0.02)
    assert FOLDING_AREA.contains(shapely.Polygon(garment.on_table(garment.outline)))
    low, high = CATEGORIES[name].bending_length
    assert low <= garment.material.bending_length <= high


def test_giving_the_fabric_leaves_the_other_draws_as_they_were():
    drawn, given = (
        draw_garment(Scene(seed=3, **f)) for f in ({}, {"bending": 0.012, "friction": 0.3})
    )
    assert given.material == drawn.material._replace(bending_length=0.012, table_friction=0.3)
    assert np.array_equal(given.on_table(given.outline), drawn.on_table(drawn.outline))


def test_an_outline_file_gives_the_category_and_a_folder_is_taken_in_turn(tmp_path):
    outlines = [draw_outline(name, np.random.default_rng(i)) for i, name in enumerate(GARMENTS * 2)]
    for index, outline in enumerate(outlines):
        write_outline(tmp_path / f"{index:02d}.json", outline)
    scene = Scene(outline=str(tmp_path / "02.json"))
    assert scene.garment == "pants"
    assert draw_garment(scene).shape.size == pytest.approx(outlines[2].size, abs=1e-4)
    for seed, index in ((0, 2), (1, 8), (2, 2)):
        garment = draw_garment(Scene(garment="pants", outline=str(tmp_path), seed=seed))
        assert garment.shape.size == pytest.approx(outlines[index].size, abs=1e-4)
    with pytest.raises(FoldBackError, match="give size or outline"):
        Scene.parse({"outline": str(tmp_path / "02.json"), "size": (0.4, 0.5)})
