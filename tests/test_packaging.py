"""A colcon build without symlinks installs every file of each Python package."""

import subprocess
import sys
from pathlib import Path

import pytest

PACKAGES = sorted(path.parent for path in (Path(__file__).parents[1] / "src").glob("*/setup.py"))


def _files(root):
    paths = (path for path in root.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(root) for path in paths if path.is_file()}


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_models_templates_and_modules_are_all_installed(package, tmp_path):
    command = [sys.executable, "setup.py", "--quiet", "build_py", "--build-lib", tmp_path]
    subprocess.run(command, cwd=package, check=True, timeout=120)
    assert _files(tmp_path / package.name) == _files(package / package.name)
