import shutil
from pathlib import Path

import pytest

from foldback_policy.model_files import SHIPPED
from foldback_tools.cell.checkup import Checkup, check_files, ingest_settings

FIXTURES = Path(__file__).parents[2] / "fixtures"


def finding_on(model):
    check_files(checkup := Checkup(lambda _: None), FIXTURES / "cell_v1.yaml", model)
    return checkup.findings["models"]


@pytest.mark.parametrize(
    "model", [None, SHIPPED, *(FIXTURES / n for n in ("model_v1", "model_v3", "baselines_v1"))]
)
def test_the_doctor_loads_every_model_that_a_fold_loads(model):
    finding = finding_on(model)
    assert (finding.status, "towel" in finding.detail) == ("ok", True)
    assert ingest_settings(model).points > 0


@pytest.mark.parametrize("lost", ["policy.json", "monitor.json", "monitor.safetensors"])
def test_the_doctor_names_a_file_that_a_model_has_lost(tmp_path, lost):
    (shutil.copytree(FIXTURES / "model_v1", tmp_path / "model") / lost).unlink()
    finding = finding_on(tmp_path / "model")
    assert (finding.status, lost in finding.detail) == ("failed", True)
