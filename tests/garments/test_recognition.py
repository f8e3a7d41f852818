"""The shipped net finds a garment's landmarks at any turn, and says how it lies."""

import numpy as np
import pytest
import shapely

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import GARMENTS, Observation
from foldback_garments.cuts import draw_outline
from foldback_garments.outline import turned
from foldback_garments.outline_file import read_outline, write_outline
from foldback_garments.recognition import recognise, recognise_points
from foldback_garments.recognition.network import CHANNELS, MIRRORED
from foldback_garments.recognition.votes import Votes, voted_landmarks

CENTRE = np.array([0.7, 0.05])
SIZES = {
    "napkin": (0.4, 0.4),
    "towel": (0.4, 0.7),
    "pants": (0.45, 0.9),
    "tshirt": (0.7, 0.66),
    "shirt": (0.7, 0.66),
    "long-tshirt": (0.95, 0.62),
}


def _drawn(category):
    return draw_outline(category, np.random.default_rng(0), SIZES[category])


def _points(shape, noise=0.002):
    """Of one layer of cloth, 4 mm apart."""
    grid = np.mgrid[-0.6:0.6:0.004, -0.6:0.6:0.004].reshape(2, -1).T
    places = grid[shapely.contains_xy(shapely.Polygon(shape), *grid.T)]
    heights = np.random.default_rng(1).normal(0.003, noise, len(places))
    return np.column_stack([places, heights])


def _laid(points, yaw):
    return np.column_stack([turned(points[:, :2], yaw) + CENTRE, points[:, 2]])


def _folded(points, crease, outward, rise):
    """What lies beyond the crease is laid on the rest, with a roll along the crease."""
    beyond = (points[:, :2] - crease) @ outward
    flap = points[beyond > 0] - np.outer(beyond[beyond > 0], [*(2 * outward), 0])
    flap[:, 2] += 0.004 + rise * np.exp(-((beyond[beyond > 0] / 0.04) ** 2))
    covered = shapely.MultiPoint(flap[:, :2]).convex_hull
    return np.vstack([points[(beyond <= 0) & ~shapely.contains_xy(covered, *points.T[:2])], flap])


def _errors(found, outline, yaw):
    return {
        name: np.linalg.norm(found.landmarks[name][:2] - turned(flat, yaw) - CENTRE)
        for name, flat in outline.landmarks.items()
    }


@pytest.mark.parametrize("category", GARMENTS)
def test_a_flat_garment_gives_its_category_frame_and_landmarks(category, tmp_path):
    outline = _drawn(category)
    for yaw in {"napkin": [0.0], "towel": [-1.2, 0.7]}.get(category, [-2.6, 1.0]):
        found = recognise_points(_laid(_points(outline.points), yaw))
        assert (found.category, found.state, found.doubt()) == (category, "flat", None)
        assert found.centre == pytest.approx(CENTRE, abs=0.008)
        if category == "napkin":
            yaw = round(found.yaw / (np.pi / 2)) * np.pi / 2
        assert found.yaw == pytest.approx(yaw, abs=0.04)
        for name, error in _errors(found, outline, yaw).items():
            assert error < (0.01 if name.startswith(("hem", "cuff", "waist", "corner")) else 0.04)
            place = found.on_table(found.outline.landmarks[name])
            assert place == pytest.approx(found.landmarks[name][:2])
    write_outline(tmp_path / "scan.json", found.outline)
    assert read_outline(tmp_path / "scan.json").size == pytest.approx(outline.size, abs=0.015)


def test_depth_errors_and_a_tilted_table_do_not_move_the_landmarks():
    outline, table, viewpoint = _drawn("towel"), np.array([0.03, -0.02, -0.16]), [1.5, 0, 0.45]
    points = _laid(_points(outline.points, noise=0), 0.3)
    points[:, 2] += points[:, :2] @ table[:2] + table[2]
    points += (viewpoint - points) * 0.015 * np.sin(5 * points[:, 1:2])
    everything = np.ones(len(points), bool)
    seen = Observation(
        0.0, None, points, everything, table, points, points[:0], np.array(viewpoint)
    )
    found = recognise(seen)
    assert max(_errors(found, outline, 0.3).values()) < 0.006
    for x, y, z in found.landmarks.values():
        assert z == pytest.approx(seen.table_height(x, y), abs=0.015)


def test_a_garment_that_an_arms_shadow_parts_is_still_one():
    outline = _drawn("tshirt")
    points = _points(outline.points)
    found = recognise_points(_laid(points[np.abs(points[:, 1] + 0.12) > 0.025], 0.5))
    assert found.category == "tshirt"
    assert np.median(list(_errors(found, outline, 0.5).values())) < 0.01


def test_a_sparse_cloud_of_points_strewn_at_random_is_recognised():
    outline = _drawn("tshirt")
    few = np.random.default_rng(2).choice(_points(outline.points), 700, replace=False)
    found = recognise_points(_laid(few, 0.5))
    assert found.family == "top"
    assert np.median(list(_errors(found, outline, 0.5).values())) < 0.025


def test_a_corner_that_is_folded_over_is_given_where_it_belongs():
    outline, outward = _drawn("towel"), np.array([0.6, 0.8])
    crease = outline.landmarks["corner_2"] - 0.11 * outward
    found = recognise_points(_laid(_folded(_points(outline.points), crease, outward, 0.015), 0.4))
    assert (found.family, found.state) == ("rectangle", "folded")
    assert found.yaw == pytest.approx(0.4, abs=0.03)
    assert max(_errors(found, outline, 0.4).values()) < 0.015


@pytest.mark.parametrize("category", ["towel", "pants", "tshirt"])
def test_a_garment_folded_in_half_is_folded(category):
    half = _folded(_points(_drawn(category).points), np.zeros(2), np.array([1.0, 0]), 0.015)
    assert "is folded" in recognise_points(half).doubt()


def test_a_heap_is_crumpled():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    radii = 0.13 + 0.03 * np.sin(3 * angles) + 0.015 * np.sin(7 * angles)
    heap = _points(np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None])
    x, y, _ = heap.T
    heap[:, 2] += 0.06 * np.abs(np.sin(25 * x + 2 * np.sin(20 * y))) * np.cos(6 * np.hypot(x, y))
    assert recognise_points(heap).state == "crumpled"


def test_a_wrong_category_gives_its_landmarks_and_a_poor_fit():
    points = _points(_drawn("tshirt").points)
    wrong, akin = recognise_points(points, "pants"), recognise_points(points, "shirt")
    assert "crotch" in wrong.landmarks and wrong.fit < 0.1
    assert akin.category == "shirt" and akin.fit > 0.9


def test_a_disc_fits_no_family():
    assert recognise_points(_points(shapely.Point(0, 0).buffer(0.25).exterior)).fit < 0.5


@pytest.mark.parametrize(
    ("points", "code"),
    [
        (np.zeros((0, 3)), ErrorCode.NO_GARMENT),
        (np.full((500, 3), np.nan), ErrorCode.NO_GARMENT),
        (np.zeros((5000, 3)), ErrorCode.NO_GARMENT),
        (np.linspace([0, 0, 0], [0.5, 0.2, 0], 500), ErrorCode.NO_GARMENT),
        (np.random.default_rng(0).random((500, 3)) * 600, ErrorCode.BAD_INPUT),
        (np.zeros((500, 2)), ErrorCode.BAD_INPUT),
    ],
)
def test_points_that_are_no_garment_are_refused(points, code):
    with pytest.raises(FoldBackError) as caught:
        recognise_points(points)
    assert caught.value.code == code


def test_a_landmark_that_is_voted_to_the_far_corner_goes_to_its_next_best_place():
    outline = _drawn("pants")
    truth = np.array([*outline.landmarks.values()])
    votes = np.zeros((2, len(MIRRORED)), complex)
    votes[:, CHANNELS["pants"]] = truth @ [1, 1j]
    votes[0, CHANNELS["pants"][0]] = outline.landmarks["cuff_outer_right"] @ [1, 1j]
    result = Votes(votes, np.ones(votes.shape) * [[0.7], [0.3]], np.zeros(6), np.zeros(3), 1.0)
    assert voted_landmarks(result, "pants", outline.points) == pytest.approx(truth)
