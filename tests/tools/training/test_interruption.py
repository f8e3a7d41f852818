from pathlib import Path

import pytest

from foldback_core.errors import FoldBackError
from foldback_tools.training import procedure
from foldback_tools.training.procedure import TrainingRun, train_model
from foldback_tools.training.recipes import PRESETS

DATA = Path(__file__).parents[2] / "fixtures/dataset_v1"


def test_a_run_interrupted_after_its_model_is_written_finishes(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    run = TrainingRun((DATA,), PRESETS["tiny"].with_policy(1, None), only="policy")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(procedure, "write_curves", interrupt)
        train_model(run, tmp_path)
    weights = (tmp_path / "policy.safetensors").read_bytes()
    assert (tmp_path / "policy.json").exists()

    train_model(run, tmp_path)
    assert (tmp_path / "policy.safetensors").read_bytes() == weights
    assert list(tmp_path.glob("curves/*.csv"))
    assert not list(tmp_path.glob("checkpoints*"))
    with pytest.raises(FoldBackError, match="already holds a trained model"):
        train_model(run, tmp_path)
