import numpy as np
import pytest
import torch

from foldback_learn import training
from foldback_learn.array_store import ArrayStore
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


def test_the_curve_measures_held_out_data_without_learning_from_it(tmp_path):
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)

    def toward(goal):
        return lambda rng: {"error": (module.weight.sum() - goal).abs()}

    schedule = Schedule(steps=200, batch=1, learning_rate=0.05)
    curve = fit(module, toward(1), schedule, tmp_path / "checkpoint", 0, toward(-1))
    assert curve[-1] == pytest.approx([200, 0, 2], abs=0.02)
    assert np.array_equal(fit(module, toward(1), schedule, tmp_path / "checkpoint", 0), curve)


def test_an_array_store_gives_each_array_back():
    store, arrays = (
        ArrayStore(),
        [np.eye(3)[::-1], np.zeros((0, 3)), np.arange(5, dtype=np.float16)],
    )
    stored = [store.put(array) for array in arrays]
    del store
    for array, read in zip(arrays, stored, strict=True):
        assert np.array_equal(read(), array)
        assert read().dtype == array.dtype
