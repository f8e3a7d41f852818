"""The command starts quickly, and says what to install."""

import subprocess
import sys
from pathlib import Path

import pytest

from foldback_tools.commands.missing import SYSTEM_PACKAGES
from support.command import run

HELP = """
import sys
from foldback_tools.cli import app
app(["--help"], standalone_mode=False)
heavy = {"torch", "open3d", "numba", "scipy", "matplotlib", "rclpy"} & set(sys.modules)
sys.exit(f"imported {heavy}" if heavy else 0)
"""
ABSENT = ": cannot open shared object file: No such file or directory"


def test_help_loads_no_heavy_library():
    done = subprocess.run([sys.executable, "-c", HELP], capture_output=True, text=True, timeout=120)
    assert (done.returncode, "record" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (ImportError("libusb-1.0.so.0" + ABSENT), "apt install libegl1"),
        (OSError("/lib/libGL.so.1" + ABSENT), " libgl1 "),
        (ImportError("librcl_action.so" + ABSENT), "source ROS"),
        (ModuleNotFoundError("No module named 'baxter_core_msgs'"), "standins/baxter_core_msgs"),
    ],
)
def test_what_cannot_be_loaded_gets_one_line_with_a_remedy(capfd, monkeypatch, error, advice):
    def load(path):
        raise error

    monkeypatch.setattr("foldback_core.formats.fold_log.read_log", load)
    done = run(capfd, "report", "fold.jsonl")
    assert (done.status, done.err.count("\n"), advice in done.err) == (2, 1, True), done.err


def test_set_up_installs_every_package_that_is_advised():
    script = (Path(__file__).parents[3] / "scripts/install").read_text()
    assert " ".join(SYSTEM_PACKAGES.values()) in script


def test_a_command_loads_no_other_commands_module():
    code = "import sys; from foldback_tools.cli import app; "
    code += "app(['plan', '--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert "foldback_tools.commands.folding.plan" in loaded
    assert not {"foldback_tools.commands.folding.fold", "foldback_sim"} & set(loaded)
