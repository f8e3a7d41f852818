"""Recipes as a lab writes them, laid on outlines."""

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import FoldChoice
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.cuts import draw_outline
from foldback_garments.folds.asking import strategies_for
from foldback_garments.folds.neatness import thickest_stack
from foldback_garments.folds.recipe import Recipe, read_recipe
from foldback_garments.outline import Outline, turned
from foldback_garments.plain_outline import plain_outline

CORNERS = np.array([[-0.225, -0.35], [0.225, -0.35], [0.225, 0.35], [-0.225, 0.35]])
TOWEL = Outline("towel", CORNERS, dict(zip(LANDMARKS["rectangle"], CORNERS, strict=True)))
SIDES_IN = """
stages:
  - [{flap: left, at: 1/4}, {flap: right, at: 0.25}]
  - {bring: [corner_0, corner_1], to: [corner_2, corner_3]}
"""


def written(folder, text, encoding="utf-8"):
    (path := folder / "ours.yaml").write_bytes(text.encode(encoding))
    return FoldChoice(fold=str(path))


def test_thirds_leaves_a_third_of_the_width_in_six_layers():
    for strategy in strategies_for(TOWEL, FoldChoice(fold="thirds")):
        assert strategy.size == pytest.approx([0.15, 0.35], abs=0.003)
        assert thickest_stack(strategy.layers[-1]) == 6


def test_a_way_counts_with_its_mirror_images_and_each_is_named_by_its_flaps():
    strategies = {each.name: each for each in strategies_for(TOWEL, FoldChoice())}
    assert len(strategies) == 10
    first, second = (stage.creases[0].outward for stage in strategies["top-right"].stages)
    assert [*first, *second] == pytest.approx([0, 1, 1, 0])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SIDES_IN, "utf-8"),
        (SIDES_IN, "utf-8-sig"),
        (SIDES_IN.replace("\n", "\r\n"), "utf-16"),
        (SIDES_IN.replace("  - ", "\t- ").replace("1/4", "1 / 4"), "utf-8"),
    ],
)
def test_a_labs_file_is_read_however_it_was_saved(tmp_path, text, encoding):
    for strategy in strategies_for(TOWEL, written(tmp_path, text, encoding)):
        assert strategy.size == pytest.approx([0.225, 0.35], abs=0.003)


def test_a_recipe_is_stored_in_a_manifest_as_it_was_read():
    recipe = read_recipe("quarters")
    assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        ("[{flap: left, at: hem_left}]", "landmark hem_left, which the category towel lacks"),
        ("[{flap: left, at: elbow}]", "no garment has a landmark 'elbow'"),
        ("[{flap: left, at: 0.5}, {flap: left, at: 0.3}]", "stage 2 .* misses the cloth"),
        ("[{flap: left, at: 33}]", "33 is not between 0 and 1"),
        ("[{flap: left}]", "either flap and at, or bring and to"),
        ("[{bring: corner_0, to: corner_0}]", "two points are in one place"),
        ("[[{flap: left, at: 0.3}, {flap: top, at: 0.3}]]", "two flaps overlap"),
        ("[sleeves]", "at least one crease"),
        ("[{flap: left, at: 0.5}, sleeves]", "before any crease"),
        ("[{flap: left, at: 0.5, short: 0.1}]", "short go with bring"),
        ("[{flap: left, at: 0.5, at: 0.3}]", "at is set twice"),
        ("[sleeves, {flip: left, at: 0.5}]", "stage 2, flip: there is no such key"),
        ("[collar]", "not 'collar'"),
    ],
)
def test_a_bad_recipe_gets_one_line_with_its_cause(tmp_path, stages, cause):
    with pytest.raises(FoldBackError, match=cause) as refusal:
        strategies_for(TOWEL, written(tmp_path, f"stages: {stages}"))
    assert refusal.value.code == ErrorCode.BAD_INPUT
    assert "\n" not in refusal.value.message


@pytest.mark.parametrize("fit", [(0.26, 0.32), (0.32, 0.26), (0.2, 0.4), (0.5, 0.4)])
def test_every_fold_for_a_size_is_within_it(fit):
    shirt = draw_outline("tshirt", np.random.default_rng(0), (0.8, 0.72))
    for strategy in strategies_for(shirt, FoldChoice(fit=fit)):
        assert (strategy.size <= np.sort(fit)).all()


def test_a_size_that_no_fold_meets_is_refused_with_one_that_would_do():
    with pytest.raises(FoldBackError, match=r"no fold of this towel fits 0.1 by 0.1") as refusal:
        strategies_for(TOWEL, FoldChoice(fit="0.1x0.1"))
    short, _, long, _ = refusal.value.message.split()[-4:]
    assert strategies_for(TOWEL, FoldChoice(fit=(short, long)))


def test_only_a_hood_gets_a_stage_of_its_own():
    for category in ("hoodie", "long-tshirt", "shirt"):
        outline = draw_outline(category, np.random.default_rng(1))
        hooded = {"hood" in each.name for each in strategies_for(outline, FoldChoice())}
        assert hooded == {category == "hoodie"}


@pytest.mark.parametrize(
    "category", [n for n, each in CATEGORIES.items() if each.family == "other"]
)
@pytest.mark.parametrize("turn", [0.4, 2.0, -2.7])
def test_a_plain_outline_gets_the_same_frame_however_it_lies(category, turn):
    outline = draw_outline(category, np.random.default_rng(2))
    found, centre, _ = plain_outline(category, turned(outline.points, turn) + np.array([0.7, 0.1]))
    assert found.points == pytest.approx(outline.points, abs=0.005)
    assert centre == pytest.approx([0.7, 0.1], abs=0.005)
