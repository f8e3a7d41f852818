import pytest
import torch

from foldback_learn import training
from foldback_learn.training import Schedule, fit


def train(checkpoint, dies_at=None):
    torch.manual_seed(0)
    module, calls = torch.nn.Linear(3, 1), []

    def losses(rng):
        if len(calls) == dies_at:
            raise KeyboardInterrupt
        calls.append(1)
        inputs = torch.randn(8, 3) + rng.normal()
        return {"error": (module(inputs)[:, 0] - inputs.sum(1)).square().mean()}

    fit(module, losses, Schedule(steps=30, batch=8), checkpoint, seed=0)
    return module.weight.detach(), len(calls)


def test_training_resumes_to_the_weights_of_an_unbroken_run(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SAVE_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", dies_at=12)
    weights, steps = train(tmp_path / "broken")
    assert steps == 18
    assert torch.equal(weights, train(tmp_path / "unbroken")[0])
