"""An outline file as people save it reads as a clean one, or one line says what is wrong."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from foldback_core.errors import FoldBackError
from foldback_garments.categories import CATEGORIES
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import turned
from foldback_garments.outline_file import read_outline, write_outline

REAL = Path(__file__).parents[3] / "shared/data/artf/outlines"


def _drawn(category="tshirt"):
    return draw_outline(category, np.random.default_rng(3))


def _contents(outline, move=lambda points: points):
    return {
        "category": outline.category,
        "outline": move(outline.points).tolist(),
        "landmarks": {name: move(point).tolist() for name, point in outline.landmarks.items()},
    }


def _read(folder, contents, encoding="utf-8"):
    (folder / "outline.json").write_text(json.dumps(contents), encoding=encoding)
    return read_outline(folder / "outline.json")


def _assert_same(read, outline, within=1e-4):
    polygon = shapely.Polygon(read.points)
    assert polygon.exterior.is_ccw and len(np.unique(read.points, axis=0)) == len(read.points)
    assert polygon.hausdorff_distance(shapely.Polygon(outline.points)) < within
    assert list(read.landmarks) == list(outline.landmarks)
    for name, point in outline.landmarks.items():
        assert read.landmarks[name] == pytest.approx(point, abs=within)


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_written_outline_reads_back(tmp_path, category):
    write_outline(tmp_path / "outline.json", _drawn(category))
    _assert_same(read_outline(tmp_path / "outline.json"), _drawn(category))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_untidy_file_reads_as_the_clean_one(tmp_path, encoding):
    contents = _contents(_drawn(), lambda points: points + np.array([3.0, -1.0]))
    clockwise = np.repeat(contents["outline"][::-1], 2, axis=0).tolist()
    contents |= {"outline": [*clockwise, clockwise[0]], "note": "blue"}
    contents["landmarks"]["pocket"] = [9, 9]
    _assert_same(_read(tmp_path, contents, encoding), _drawn())


@pytest.mark.parametrize(("degrees", "within"), [(90, 1e-4), (180, 1e-4), (-130, 0.01)])
@pytest.mark.parametrize("category", ["tshirt", "pants"])
def test_a_garment_saved_turned_is_set_upright(tmp_path, category, degrees, within):
    contents = _contents(_drawn(category), lambda points: turned(points, np.radians(degrees)))
    _assert_same(_read(tmp_path, contents), _drawn(category), within)


def test_left_and_right_may_be_the_wearers(tmp_path):
    contents = _contents(_drawn("pants"))
    other = {"left": "right", "right": "left"}
    contents["landmarks"] = {
        "_".join(other.get(word, word) for word in name.split("_")): point
        for name, point in contents["landmarks"].items()
    }
    _assert_same(_read(tmp_path, contents), _drawn("pants"))


def test_a_rectangles_corners_may_come_in_any_order(tmp_path):
    contents = _contents(_drawn("towel"), lambda points: turned(points, np.radians(70)))
    a, b, c, d = contents["landmarks"].values()
    contents["landmarks"] = dict(zip(contents["landmarks"], (c, a, b, d), strict=True))
    _assert_same(_read(tmp_path, contents), _drawn("towel"), 0.01)


def test_thousands_of_points_are_thinned(tmp_path):
    dense = shapely.LinearRing(_drawn().points).segmentize(0.0003)
    read = _read(tmp_path, _contents(_drawn()) | {"outline": list(dense.coords)})
    assert len(read.points) <= 500
    _assert_same(read, _drawn(), 0.002)


def _scaled(factor):
    return _contents(_drawn(), lambda points: points * factor)


def _with_landmarks(**changes):
    contents = _contents(_drawn())
    marks = contents["landmarks"] | changes
    return contents | {"landmarks": {name: point for name, point in marks.items() if point}}


def _with_points(points):
    return _contents(_drawn()) | {"outline": points}


REFUSALS = [
    (_with_points([[-0.3, -0.3], [0.3, 0.3], [0.3, -0.3], [-0.3, 0.3]]), r"crosses itself near"),
    (_scaled(1000), "millimetres"),
    (_scaled(100), "centimetres"),
    (_scaled(2.5), "too large.*folding area"),
    (_scaled(0.001), "too small"),
    (_scaled(1e300), "in metres"),
    (_with_points([[0, 0], [0.2, 0.2], [0.4, 0.4]]), "too small"),
    (_with_points([[0, 0], [0.4, float("nan")], [0.4, 0.4]]), r"outline\[1\].*finite"),
    (_with_points([[0, 0, 0], [0.4, 0, 0], [0.4, 0.4, 0]]), "must be x, y"),
    (_with_points([[0, 0]]), "at least 3"),
    (_with_points([[0, 0]] * 50_001), "at most 50000"),
    (_with_landmarks(neck_left=None), "lacks the landmark neck_left"),
    (_with_landmarks(hem_left=[-0.9, 0]), "hem_left lies .* off the cloth"),
    (_with_landmarks(hem_left=[0, 0], hem_right=[0, 0]), "hem_left and hem_right"),
    (_contents(_drawn()) | {"category": "sock"}, "unknown garment 'sock'"),
    ({"category": "towel", "landmarks": {}}, "lacks the key outline"),
    ([1, 2], "must hold an object"),
]


@pytest.mark.parametrize(("contents", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_refusal_names_the_file_and_the_cause(tmp_path, contents, cause):
    with pytest.raises(FoldBackError, match=rf"outline\.json: .*{cause}"):
        _read(tmp_path, contents)


def test_a_garment_that_fits_only_when_turned_is_accepted(tmp_path):
    towel = draw_outline("towel", np.random.default_rng(0), (0.2, 1.33))
    assert _read(tmp_path, _contents(towel)).size[1] == pytest.approx(1.33)


_NUMBERS = st.floats(-0.5, 0.5) | st.floats() | st.integers()
_JUNK = st.recursive(
    st.none() | _NUMBERS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@st.composite
def _damaged_files(draw):
    contents = _contents(_drawn(draw(st.sampled_from(list(CATEGORIES)))))
    for _ in range(draw(st.integers(0, 3))):
        marks, points = contents["landmarks"], contents["outline"]
        holder, keys = draw(st.sampled_from([(marks, list(marks)), (points, range(len(points)))]))
        holder[draw(st.sampled_from(keys))] = draw(st.tuples(_NUMBERS, _NUMBERS) | _JUNK)
    contents |= draw(st.dictionaries(st.sampled_from(list(contents)), _JUNK, max_size=1))
    data = json.dumps(contents).encode()
    return data[: draw(st.none() | st.integers(0, len(data)))]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(data=_damaged_files() | st.binary(max_size=40))
def test_any_file_gives_an_outline_or_one_line(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any-outline.json"
    path.write_bytes(data)
    try:
        assert shapely.Polygon(read_outline(path).points).is_valid
    except FoldBackError as error:
        assert len(str(error).splitlines()) == 1


@pytest.mark.skipif(not REAL.is_dir(), reason="the aRTF Clothes outlines are not here")
def test_every_real_outline_reads_as_it_lies():
    paths = list(REAL.glob("*.json"))
    assert paths
    for path in paths:
        given = json.loads(path.read_text())["landmarks"]
        for name, point in read_outline(path).landmarks.items():
            assert point == pytest.approx(given[name], abs=0.002)
