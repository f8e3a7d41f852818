from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_monitor.crops import CROP, crop, in_gripper_frame
from foldback_monitor.monitor import GraspMonitor
from support.simulated_views import Bench


@pytest.fixture(scope="module")
def lift():
    """Views before and after a two-handed lift in which one corner slips, and what is held."""
    bench = Bench(seed=2, slip="one")
    actions = next(bench.stages())
    pick = find_key_actions(actions, KeyActionSettings())[0]
    bench.executor.execute(actions[: pick.start])
    before = bench.look()
    bench.executor.execute(actions[pick.start : pick.stop])
    return before, bench.look(), [bench.world.cloth.holds(arm) for arm in (0, 1)]


def test_the_held_corner_is_verified_and_the_slipped_one_is_not(lift):
    before, after, held = lift
    assert sorted(held) == [False, True]
    assert [v.verified for v in GraspMonitor().judge(before, after, (0, 1))] == held


def occluded(view):
    nearer = view.viewpoint + 0.7 * (view.dense - view.viewpoint)
    return replace(view, dense=nearer, robot=view.robot[:0])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (occluded, "something else is in the way"),
        (lambda view: replace(view, robot=occluded(view).dense, dense=view.dense[:0]), "an arm"),
        (lambda view: replace(view, dense=view.dense[:0], robot=view.robot[:0]), "someone leans"),
        (lambda view: replace(view, stamp=view.state.stamp - 0.1), "older"),
    ],
    ids=["occluded", "behind an arm", "missing", "stale"],
)
def test_a_bad_view_gets_no_verdict(lift, spoil, cause):
    before, after, _ = lift
    with pytest.raises(FoldBackError, match=cause) as refusal:
        GraspMonitor().judge(before, spoil(after), (0,))
    assert refusal.value.code == ErrorCode.VIEW_BLOCKED


@pytest.mark.parametrize("seed", range(4))
def test_a_crop_holds_every_point_of_the_box_at_any_turn_of_the_hand(seed):
    rng = np.random.default_rng(seed)
    pose = np.array([0.6, 0.1, 0.0, *Rotation.random(rng=rng).as_quat(), 1])
    points = (pose[:3] + rng.uniform(-0.1, 0.1, (20000, 3))).astype(np.float32)
    local = in_gripper_frame(points, pose)
    inside = ((local >= CROP.low) & (local <= CROP.high)).all(axis=1)
    assert inside.sum() > 1000 and np.array_equal(crop(points, pose, CROP), points[inside])
