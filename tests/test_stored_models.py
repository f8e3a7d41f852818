"""Models that a release stored give the outputs that they gave then.

The inputs are a stored observation and fixed landmarks, so no camera, ingest or recognition
has a part in them. `stored_outputs.safetensors` must never be written again.
"""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from foldback_core.types import GRIPPER, POSITION
from foldback_learn.dataset import Dataset
from foldback_monitor.monitor import read_monitor
from foldback_policy.model_files import load_policy
from foldback_policy.network.basics import MASK
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.landmarks.frame import LandmarkFrame

FIXTURES = Path(__file__).parent / "fixtures"
CORNERS = np.array([[0.50, -0.27], [0.85, -0.27], [0.85, 0.28], [0.50, 0.28]])


@pytest.fixture(scope="module")
def stored():
    return load_file(FIXTURES / "stored_outputs.safetensors")


def first_view():
    (episode,) = Dataset(FIXTURES / "dataset_v1")
    return episode.observations[0]


def box_of(view):
    return GarmentFrame(CORNERS.mean(axis=0), 0.05, np.ptp(CORNERS, axis=0), view.table)


def token_outputs(policy, frame, view, tokens=None):
    """The odds of a wholly masked plan, and what `tokens`, or else the likeliest, decode to."""
    model = policy.conditioned(frame, view, view.state.hands, 0)
    masked = np.full((1, policy.STREAMS, model.lengths()[0]), MASK)
    log_odds = model.log_probabilities(masked, masked == MASK)
    if tokens is None:
        tokens = log_odds.argmax(axis=1).reshape(masked.shape)
    (actions,) = model.decode(tokens)
    return {
        "tokens": tokens,
        "best_log_odds": np.sort(log_odds, axis=1)[:, -4:],
        "positions": actions[..., POSITION],
        "grippers": actions[..., GRIPPER],
    }


def step_policy(tokens):
    view = first_view()
    return token_outputs(load_policy("towel", FIXTURES / "model_v1"), box_of(view), view, tokens)


def stage_policy(tokens):
    view = first_view()
    frame = LandmarkFrame.of("rectangle", 0.05, CORNERS, view.table)
    return token_outputs(load_policy("towel", FIXTURES / "model_v3"), frame, view, tokens)


def joint_policy(tokens):
    view, policy = first_view(), load_policy("towel", FIXTURES / "baselines_v1", "joint")
    return token_outputs(policy, box_of(view), view, tokens)


def monitor(_):
    _, classifier = read_monitor(FIXTURES / "model_v1")
    crops = torch.arange(3 * 2 * 64 * 4.0).square().remainder(101).view(3, 2, 64, 4) / 101
    scales = torch.tensor([0.2, 1.0, -1.0]).view(3, 1, 1, 1)
    return {"logits": classifier((crops * scales).to(classifier.head[0].weight)).cpu().numpy()}


MODELS = [step_policy, stage_policy, joint_policy, monitor]


@pytest.mark.parametrize("model", MODELS)
def test_a_stored_model_gives_its_stored_outputs(stored, model):
    for name, values in model(stored.get(f"{model.__name__}.tokens")).items():
        expected = stored[f"{model.__name__}.{name}"]
        np.testing.assert_allclose(values, expected, rtol=1e-3, atol=2e-4, err_msg=name)
