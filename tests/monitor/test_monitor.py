from dataclasses import replace

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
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
    "spoil",
    [
        occluded,
        lambda view: replace(view, dense=np.zeros((0, 3)), robot=np.zeros((0, 3))),
        lambda view: replace(view, stamp=view.state.stamp - 0.1),
    ],
    ids=["occluded", "missing", "stale"],
)
def test_a_bad_view_gets_no_verdict(lift, spoil):
    before, after, _ = lift
    with pytest.raises(FoldBackError) as refusal:
        GraspMonitor().judge(before, spoil(after), (0,))
    assert refusal.value.code == ErrorCode.VIEW_BLOCKED
