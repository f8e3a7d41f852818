"""What the landmark net learns from, and its losses."""

import numpy as np
import pytest
import shapely
import torch
from PIL import Image

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_garments.cuts import draw_outline
from foldback_garments.outline_file import write_outline
from foldback_garments.recognition.model_files import (
    SHIPPED,
    LandmarkInfo,
    LandmarkRecipe,
    load_net,
)
from foldback_garments.recognition.network import LandmarkNet
from foldback_garments.recognition.training.examples import Examples, drawn_example
from foldback_garments.recognition.training.garments import Wardrobe, casual_outline
from foldback_garments.recognition.training.objective import losses
from foldback_garments.recognition.training.photographs import read_photographs
from foldback_garments.recognition.training.real_outlines import read_outlines


@pytest.fixture(scope="module")
def examples():
    return Examples.joined(drawn_example(Wardrobe(), np.random.default_rng(i)) for i in range(12))


def test_files_whose_number_is_a_multiple_of_three_are_held_out(tmp_path):
    names = {"towel-000": 0.5, "towel-001": 0.6, "towel-012": 0.7, "mine": 0.8}
    for name, length in names.items():
        outline = draw_outline("towel", np.random.default_rng(0), (0.3, length))
        write_outline(tmp_path / f"{name}.json", outline)
    (tmp_path / "._mine.json").write_bytes(b"\0")
    for held_out, lengths in ((True, [0.5, 0.7]), (False, [0.8, 0.6])):
        assert [each.size[1] for each in read_outlines(tmp_path, held_out)] == pytest.approx(
            lengths
        )
    with pytest.raises(FoldBackError, match="not a folder of outline files"):
        read_outlines(tmp_path / "absent", False)


@pytest.mark.parametrize("category", ["tshirt", "long-tshirt", "pants"])
def test_a_casual_cut_has_its_landmarks_on_its_cloth_and_on_their_own_sides(category):
    for seed in range(30):
        outline = casual_outline(category, np.random.default_rng(seed))
        cloth, marks = shapely.Polygon(outline.points).buffer(0), outline.landmarks
        assert shapely.distance(cloth, shapely.points([*marks.values()])).max() < 0.01
        name = "cuff_outer" if category == "pants" else "cuff_high"
        assert marks[f"{name}_right"][0] - marks[f"{name}_left"][0] > 0.05


def _save_mask(path, shape):
    """Of a shape in metres, at 200 pixels a metre, with +y upward."""
    x, y = np.meshgrid(np.arange(-90, 90) / 200, np.arange(100, -100, -1) / 200)
    Image.fromarray(shapely.contains_xy(shape, x, y)).save(path)


def test_a_photographs_mask_gets_rough_landmarks_unless_it_is_no_whole_garment(tmp_path):
    shirt = draw_outline("tshirt", np.random.default_rng(0), (0.7, 0.66))
    _save_mask(tmp_path / "t-shirt-whole.mask.png", shapely.Polygon(shirt.points))
    _save_mask(tmp_path / "t-shirt-print.mask.png", shapely.Polygon(shirt.points / 3))
    _save_mask(tmp_path / "pants-mislabelled.mask.png", shapely.Polygon(shirt.points))
    _save_mask(tmp_path / "dress-unknown.mask.png", shapely.Polygon(shirt.points))
    ((categories, outline),) = read_photographs(tmp_path)
    assert "tshirt" in categories
    for name, place in shirt.landmarks.items():
        assert outline.landmarks[name] / 200 == pytest.approx(place, abs=0.06)


def test_a_folder_without_a_readable_mask_is_refused_by_name(tmp_path):
    with pytest.raises(FoldBackError, match="has no mask of a whole garment"):
        read_photographs(tmp_path)
    (tmp_path / "pants-1.mask.png").write_text("no picture")
    with pytest.raises(FoldBackError, match=r"pants-1\.mask\.png is not a picture"):
        read_photographs(tmp_path)


def test_the_shipped_net_is_the_default_recipes_and_fits_fresh_examples(examples):
    assert LandmarkInfo.read(SHIPPED).recipe == LandmarkRecipe()
    with torch.no_grad():
        shipped, untrained = (
            sum(losses(net, examples, 24, np.random.default_rng(0)).values())
            for net in (load_net(), LandmarkNet(8))
        )
    assert shipped < 0.3 * untrained


def test_votes_turn_with_the_garment(examples):
    edge, turn = torch.view_as_complex(torch.tensor(examples.edge)), np.exp(2j)
    rest = torch.tensor(examples.heights), torch.tensor(examples.summary)
    net = LandmarkNet(8).requires_grad_(False)
    first, second = net(edge, *rest), net(edge * turn + 0.3, *rest)
    assert (first.votes * turn + 0.3 - second.votes).abs().max() < 1e-3
    assert torch.allclose(first.category, second.category, atol=1e-3)


def test_a_folder_without_a_model_is_a_bad_model(tmp_path):
    with pytest.raises(FoldBackError, match=r"landmarks\.json") as caught:
        load_net(tmp_path)
    assert caught.value.code == ErrorCode.BAD_MODEL
