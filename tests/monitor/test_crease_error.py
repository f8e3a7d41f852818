import numpy as np
import pytest

from foldback_garments.outline import Outline, turned
from foldback_monitor.inspection.crease_error import error_from_known_folds
from foldback_monitor.inspection.inspector import LIMITS

X, Y = np.eye(2)


def error_of(size, *creases):
    """Each crease is its distance from the towel's middle, toward its flap, and that direction."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2
    outline = Outline("towel", corners, {f"corner_{i}": each for i, each in enumerate(corners)})
    points = np.reshape(np.meshgrid(*np.linspace(corners[0], corners[2], 20).T), (2, -1)).T
    lines = np.array([(offset * outward, outward) for offset, outward in creases])
    return error_from_known_folds(outline, points, lines)


@pytest.mark.parametrize("size", [(0.3, 0.3), (0.35, 0.55), (0.5, 0.9)])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("straying", [0, 1])
def test_a_crease_that_is_farther_off_never_scores_better(size, side, straying):
    offsets = np.outer(np.linspace(0, side * 0.3 * size[straying], 13), np.eye(2)[straying])
    errors = [error_of(size, (first, X), (second, Y)) for first, second in offsets]
    assert errors[0] < 1e-6 and errors[-1] > LIMITS.creases
    assert (np.diff(errors) > 0).all()


def test_a_crease_that_is_turned_farther_never_scores_better():
    turns = np.radians(np.arange(0, 35, 2))
    errors = [error_of((0.5, 0.9), (0, X), (0, turned(Y, turn))) for turn in turns]
    assert (np.diff(errors) > 0).all()


@pytest.mark.parametrize(
    ("size", "creases"),
    [
        pytest.param((0.35, 0.6), [(0.1, Y), (0.1, -Y)], id="in thirds"),
        pytest.param((0.35, 0.55), [(0, X), (0.09, Y), (0.09, -Y)], id="in half, then thirds"),
        pytest.param((0.5, 0.9), [(0, X), (0.15, Y), (0.15, -Y)], id="a long one so"),
        pytest.param((0.5, 0.9), [(0, X), (0, Y), (0.225, -Y)], id="in eighths"),
        pytest.param((0.4, 0.4), [(0, turned(X, a)) for a in np.radians([45, 135])], id="triangle"),
    ],
)
def test_a_taught_fold_passes(size, creases):
    assert error_of(size, *creases) == 0
