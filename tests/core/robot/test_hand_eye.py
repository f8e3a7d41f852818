from dataclasses import replace

import numpy as np
import pytest

from foldback_core.space.hand_eye import hand_offsets
from support.simulated_views import Bench


@pytest.fixture(scope="module")
def seen():
    bench = Bench(seed=3, size=(0.35, 0.55))
    bench.executor.execute(next(bench.stages())[:8])
    return bench.look(), bench.world.cell


def moved(view, shift):
    return replace(view, robot=view.robot + np.float32([*shift, 0]))


@pytest.mark.parametrize("sideways", [-0.006, 0.006])
def test_a_hand_that_is_off_its_model_is_seen_there(seen, sideways):
    view, cell = seen
    found = hand_offsets(moved(view, (0, sideways)), cell) - hand_offsets(view, cell)
    assert found[:, 1] == pytest.approx([sideways] * 2, abs=0.002)


def test_the_cameras_range_is_only_half_believed(seen):
    view, cell = seen
    sight = view.state.hands[0, :3] - view.viewpoint
    shift = 0.006 * sight / np.linalg.norm(sight)
    found = hand_offsets(replace(view, robot=view.robot + shift), cell) - hand_offsets(view, cell)
    assert found[0] == pytest.approx(shift[:2] / 2, abs=0.0008)


def test_a_hand_that_is_out_of_view_or_of_another_shape_has_no_offset(seen):
    view, cell = seen
    fluff = np.random.default_rng(0).normal(0, 0.012, view.robot.shape)
    assert hand_offsets(view, cell).all()
    for points in (view.robot[:0], view.robot + fluff):
        assert not hand_offsets(replace(view, robot=points), cell).any()
