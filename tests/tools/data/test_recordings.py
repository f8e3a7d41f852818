from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at, solve_path
from foldback_core.settings import IngestSettings, KeyActionSettings
from foldback_core.types import Cloud
from foldback_tools.data.recordings import episode_of
from support import made_recordings as made

SETTINGS = IngestSettings(points=64)


def changes(hands):
    """In order, each gripper change's arm and position."""
    rows, arms = np.nonzero(np.diff(hands[..., 7], axis=0, prepend=0))
    return np.column_stack([arms, hands[rows, arms, :3]])


def test_a_recording_at_the_step_rate_is_kept_and_seen_at_both_ends_of_each_window():
    episode = made.episode()
    made.assert_is_the_demonstration(episode)
    keys = find_key_actions(episode.actions, KeyActionSettings())
    assert len(keys) == 2
    assert {step for key in keys for step in (key.start, key.stop)} < episode.observations.keys()
    for step, view in episode.observations.items():
        expected = made.hands()[step, :, :3]
        assert view.state.hands[:, :3] == pytest.approx(expected)
        assert hands_at(view.state.joints, np.zeros(2))[:, :3] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("seed", range(6))
def test_no_gripper_change_is_lost_moved_or_reordered_at_any_rate(seed):
    rng = np.random.default_rng(seed)
    times = np.sort(rng.uniform(0, made.TIMES[-1], rng.choice([20, 300])))
    hands = made.hands(times)
    hands[..., 7] = np.cumsum(rng.random((len(times), 2)) < 0.2, axis=0) % 2
    hands[..., 3:7] *= rng.choice([-1, 1], (len(times), 2, 1))
    episode = episode_of(
        made.recording(times, hands=hands, cloud_times=times[:1]), Cell(), SETTINGS
    )
    assert changes(episode.actions) == pytest.approx(changes(hands))
    pointing = np.abs(episode.actions[..., 3:7] @ hands[0, 0, 3:7])
    assert pointing.min() > 0.8


def test_a_cloud_gets_the_state_of_its_own_time_and_few_are_read():
    read, cloud_times = [], np.arange(0.07, 6, 0.1)

    def cloud(index):
        read.append(index)
        return replace(made.view(), stamp=cloud_times[index])

    recording = made.recording(
        cloud_times=cloud_times, cloud=cloud, joints=made.joints(made.hands())
    )
    for step, view in episode_of(recording, Cell(), SETTINGS).observations.items():
        assert abs(view.stamp - made.TIMES[step]) < 0.3
        assert view.state.hands[:, :3] == pytest.approx(made.hands([view.stamp])[0, :, :3])
    assert len(read) < len(cloud_times) / 4


def test_the_arm_is_found_where_a_wrist_turned_farther_than_a_solver_follows():
    hands = made.hands()
    spin = Rotation.from_euler("z", np.linspace(0, 7, len(hands))[:, None])
    hands[:, 0, 3:7] = (Rotation.from_quat(hands[:, 0, 3:7]) * spin).as_quat()
    assert not solve_path(0, hands[:, 0], HOME[0])[1].all()
    for view in episode_of(made.recording(hands=hands), Cell(), SETTINGS).observations.values():
        found = hands_at(view.state.joints, np.zeros(2))
        assert found[:, :3] == pytest.approx(view.state.hands[:, :3], abs=0.001)
        axes = Rotation.from_quat([found[0, 3:7], view.state.hands[0, 3:7]]).as_matrix()
        assert np.abs(axes[0].T @ axes[1]).diagonal() == pytest.approx(1, abs=0.001)


def test_a_step_whose_cloud_is_empty_or_far_off_has_no_observation():
    empty = Cloud(np.zeros((0, 3)), None, "base")
    recording = made.recording(
        cloud_times=made.TIMES[:4], cloud=lambda i: empty if i else made.view()
    )
    assert list(episode_of(recording, Cell(), SETTINGS).observations) == [0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"times": made.TIMES[::-1]}, "runs backward"),
        ({"times": made.TIMES + 5 * (made.TIMES > 2)}, "no pose for 5.2 s"),
        ({"times": np.arange(0, 1300.0), "hands": made.hands(np.arange(1300))}, "limit is 1200 s"),
        ({"hands": made.hands() * np.nan}, "not finite"),
        ({"hands": made.hands() * [1, 1, 1, 0, 0, 0, 0, 1]}, "length 0"),
        ({"hands": made.hands() * [1e3, 1e3, 1e3, 1, 1, 1, 1, 1]}, "not in metres"),
        ({"cloud_times": np.zeros(0)}, "no cloud"),
        ({"cloud_times": made.TIMES[12:]}, "before the first pick"),
    ],
)
def test_an_unusable_recording_is_refused_by_cause(change, cause):
    with pytest.raises(FoldBackError, match=cause):
        episode_of(replace(made.recording(), **change), Cell(), SETTINGS)
