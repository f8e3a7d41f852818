"""The Gymnasium environments."""

import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from foldback_core.cell import TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_sim.environment.primitive import pick_and_place, primitive_actions
from foldback_tools.gym_wrappers import GarmentPoints

FOLD, HANDS = "foldback_sim:FoldBack/Fold-v0", "foldback_sim:FoldBack/FoldHands-v0"
TOWEL = {"size": (0.32, 0.42), "rotate": 0, "bending": 0.02, "faults": False, "depth": "sharp"}
halve = runpy.run_path(str(Path(__file__).parents[2] / "examples/gym_towel.py"))["halve"]


def test_it_passes_gymnasiums_checker_with_no_warning(recwarn):
    check_env(gymnasium.make(FOLD, render_mode="rgb_array", width=160).unwrapped)
    assert not [each for each in recwarn if "gymnasium" in each.filename]


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_so_does_the_one_whose_actions_are_in_metres():
    check_env(gymnasium.make(HANDS, width=160).unwrapped)


def test_it_is_found_whichever_is_imported_first_and_needs_no_torch():
    code = f"import foldback_sim, gymnasium, sys; gymnasium.make({FOLD!r}); "
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


@pytest.mark.parametrize(("slip", "rewards"), [("none", [0, 1]), ("one", [0, 0])])
def test_the_reward_is_for_a_neat_fold_and_a_slip_costs_it(slip, rewards):
    env = GarmentPoints(gymnasium.make(FOLD, **TOWEL))
    observation, _ = env.reset(seed=0, options={"slip": slip})
    assert observation in env.observation_space
    for step, due in enumerate(rewards):
        observation, reward, terminated, _, info = env.step(halve(observation, step))
        assert (reward, terminated, info["neat"]) == (due, bool(due), bool(due))
    assert info["failed_grasps"] == (slip == "one")


def test_the_hands_can_be_led_through_a_fold_step_by_step():
    seeing, env = (
        GarmentPoints(gymnasium.make(FOLD, **TOWEL)),
        gymnasium.make(HANDS, **TOWEL, width=160),
    )
    view, hands = seeing.reset(seed=0)[0], env.reset(seed=0)[0]["hands"]
    actions = primitive_actions(
        halve(view, 0), hands.reshape(2, 8).astype(float), env.unwrapped.cell
    )
    infos = [env.step(action.ravel())[4] for action in [*actions, *[actions[-1]] * 13]]
    assert not any(info["refused"] or info["failed_grasps"] for info in infos)
    assert "fold_error" in infos[-1] and "fold_error" not in infos[len(actions) // 2]


def test_the_cloud_is_in_base_and_a_motion_that_is_refused_moves_nothing():
    env = gymnasium.make(FOLD, width=160)
    before, _ = env.reset(seed=0)
    middle = before["cloud"][np.linalg.norm(before["cloud"][..., :2] - (0.68, 0), axis=2) < 0.2]
    assert np.median(middle[:, 2]) == pytest.approx(TABLE_Z, abs=0.02)  # The depth has waves.
    same = [(0.8, 0.0), (0.6, 0.0)]
    after, reward, *_, info = env.step(pick_and_place(same, same))
    assert reward == 0 and "of each other" in info["refused"]
    np.testing.assert_array_equal(after["joints"], before["joints"])


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda: gymnasium.make(FOLD, garment="sock"), "sock"),
        (lambda: gymnasium.make(FOLD, slips="one"), "slips"),
        (lambda: gymnasium.make(FOLD, seed=3), r"reset\(seed"),
        (lambda: gymnasium.make(FOLD, width=5), "160 to 1920"),
        (lambda: gymnasium.make(FOLD).unwrapped.step([np.nan] * 10), "finite"),
        (lambda: pick_and_place(left=(0.6, 0.1)), "a hand takes"),
    ],
)
def test_bad_input_is_refused_by_name(use, cause):
    with pytest.raises(FoldBackError, match=cause):
        use()
