import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from foldback_camera.segmentation.features import CHANNELS, features
from foldback_camera.segmentation.network import cloth_logits, shipped_weights
from foldback_learn.training import Schedule
from foldback_tools.training.segmentation.procedure import UNet, draw_examples, train_segmentation
from foldback_tools.training.segmentation.views import draw_view


def test_numpy_computes_what_torch_trained():
    network = UNet()
    network.load_state_dict({name: torch.tensor(w) for name, w in shipped_weights().items()})
    image = np.random.default_rng(0).standard_normal((CHANNELS, 32, 48), np.float32)
    expected = network(torch.tensor(image)[None])[0].detach().numpy()
    assert cloth_logits(image, shipped_weights()) == pytest.approx(expected, abs=1e-3)


def test_the_shipped_weights_fit_fresh_views_and_barely_trained_ones_do_not(tmp_path):
    views = [draw_view(seed) for seed in range(10**6, 10**6 + 6)]

    def wrong(weights):
        shares = [np.mean((cloth_logits(features(v), weights) > 0) != (t > 0.5)) for v, t in views]
        return np.median(shares)

    path = train_segmentation(draw_examples(range(2)), Schedule(steps=2, batch=2), tmp_path)
    assert wrong(shipped_weights()) < 0.01 < wrong(load_file(path))
