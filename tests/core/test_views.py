"""Choosing among frames of a still garment."""

from types import SimpleNamespace

import numpy as np
import pytest

from foldback_core.remedies.views import steadiest


def frame(seed, blob=None):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 0.3, (3000, 3))
    table = rng.uniform(0, 0.05, (60, 3)) + blob if blob else points[:0]
    return SimpleNamespace(garment_points=np.concatenate([points, table]))


@pytest.mark.parametrize("spoiled", [0, 1])
def test_a_frame_whose_mask_took_in_some_table_is_passed_over(spoiled):
    frames = [frame(seed, (0.3, 0, 0) if seed == spoiled else None) for seed in range(3)]
    assert steadiest(frames[0], frames[1:]) is frames[1 - spoiled]


def test_no_third_frame_is_taken_if_two_agree():
    first, later = frame(0), iter([frame(1), frame(2)])
    assert steadiest(first, later) is first and len([*later]) == 1


def test_if_none_agree_the_cleanest_is_taken_and_not_one_that_lost_the_garment():
    lost = SimpleNamespace(garment_points=np.zeros((0, 3)))
    frames = [lost, frame(1, (0.3, 0, 0)), frame(2), frame(3, (0, 0.3, 0))]
    assert steadiest(frames[0], frames[1:]) is frames[2]
