import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_policy.model_files import SHIPPED, load_policy


def replace_text(old, new):
    def damage(folder):
        path = folder / "policy.json"
        path.write_text(path.read_text().replace(old, new))

    return damage


def truncate(folder):
    path = folder / "policy.safetensors"
    path.write_bytes(path.read_bytes()[:100_000])


def poison(folder):
    weights = safetensors.numpy.load_file(folder / "policy.safetensors")
    weights["net.own.bias"][0] = np.nan
    safetensors.numpy.save_file(weights, folder / "policy.safetensors")


def to_bfloat16(folder):
    weights = safetensors.torch.load((path := folder / "policy.safetensors").read_bytes())
    safetensors.torch.save_file({name: value.bfloat16() for name, value in weights.items()}, path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "No such file"),
        (truncate, "damaged"),
        (poison, "not finite"),
        (to_bfloat16, "of the type BF16; save them as float32"),
        (replace_text("{", "["), "not valid JSON"),
        (replace_text('"version": 4', '"version": 99'), "version 99"),
        (replace_text('"rim_width": 64', '"rim_width": 32'), "do not match"),
        (replace_text('"rim_width": 64', '"rim_width": 4000000'), "architecture.rim_width"),
    ],
)
def test_a_damaged_model_is_refused_by_cause(tmp_path, damage, cause):
    folder = shutil.copytree(SHIPPED, tmp_path / "model", ignore=shutil.ignore_patterns("t*"))
    damage(folder)
    with pytest.raises(FoldBackError, match=cause) as refusal:
        load_policy("towel", folder)
    assert refusal.value.code == ErrorCode.BAD_MODEL


def test_a_model_folds_only_its_own_garment():
    with pytest.raises(FoldBackError, match="is for the garment 'towel'"):
        load_policy("pants", Path(__file__).parents[1] / "fixtures/model_v1")
