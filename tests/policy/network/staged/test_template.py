import numpy as np
import pytest

from foldback_core.types import GRIPPER, POSITION
from foldback_policy.network.landmarks.frame import LandmarkFrame
from foldback_policy.network.staged import template
from support.simulated_views import Bench

TABLE = np.array([0.01, -0.02, -0.145])


@pytest.fixture(scope="module")
def actions():
    return np.concatenate(list(Bench(garment="long-tshirt", seed=1).stages()))


def test_the_demonstrators_stages_are_the_templates(actions):
    stages = template.retimed(actions, template.plain_stages(actions))
    assert stages.reshape(actions.shape) == pytest.approx(actions)


def test_a_slower_demonstration_keeps_its_picks_and_places(actions):
    slow = np.repeat(actions, 3, axis=0)
    stages = template.retimed(slow, template.plain_stages(slow))
    keys = [template.CLOSES, template.OPENS]
    assert stages[:, keys] == pytest.approx(actions.reshape(stages.shape)[:, keys])


def test_a_hand_that_picks_again_while_the_other_holds_does_not_fit(actions):
    regrasping = actions.copy()
    regrasping[-12:-9, 0, GRIPPER] = 0
    assert template.plain_stages(regrasping) is None


def test_a_path_decodes_to_its_steps_and_follows_a_pick_that_moves(actions):
    stages, start = (
        actions.reshape(-1, template.STEPS, 2, 8)[-1:],
        actions[-template.STEPS - 1, :, :3],
    )
    _, anchors, paths = template.anchors_and_paths(stages, start, np.zeros((2, 2)), TABLE)
    decoded = template.path_positions(paths[0, 0], start[0], anchors[0, 0], TABLE)
    assert decoded == pytest.approx(stages[0, :, 0, POSITION], abs=1e-6)
    moved = template.path_positions(paths[0, 0], start[0], anchors[0, 0] + (0.04, 0), TABLE)
    assert (moved - decoded)[template.HOVERS :, 0] == pytest.approx(0.04)


@pytest.mark.parametrize(("family", "count"), [("top", 12), ("pants", 7), ("rectangle", 4)])
def test_a_frame_survives_packing(family, count):
    frame = LandmarkFrame.of(family, 2.0, np.random.default_rng(0).random((count, 2)), TABLE)
    assert LandmarkFrame.unpack(frame.pack()).pack() == pytest.approx(frame.pack())
