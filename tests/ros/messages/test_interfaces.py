"""What `ros2 launch` relies on."""

import configparser
import subprocess
import sys
from pathlib import Path

import pytest

from foldback_ros.bringup.graph import simulated_nodes

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("node", simulated_nodes({}, Path()), ids=lambda node: node.name)
def test_launch_and_up_start_the_same_module(node):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "src" / node.package / "setup.cfg")
    assert f"{node.name} = {node.module}:main" in setup["options.entry_points"]["console_scripts"]


def test_the_graph_loads_on_a_python_without_foldbacks_dependencies():
    absent = "import sys; sys.modules.update(numpy=None, pydantic=None, rclpy=None)"
    code = f"{absent}; import foldback_ros.bringup.graph, foldback_ros.nodes.params_file"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_a_build_without_symlinks_installs_the_launch_files(tmp_path):
    cmake = [ROOT / "scripts" / "with-ros", "cmake"]
    options = [f"-DCMAKE_INSTALL_PREFIX={tmp_path}", f"-DPython3_EXECUTABLE={sys.executable}"]
    build, source = tmp_path / "build", ROOT / "src" / "foldback_bringup"
    subprocess.run([*cmake, "-S", source, "-B", build, *options], check=True, timeout=120)
    subprocess.run([*cmake, "--install", build], check=True, timeout=120)
    share = tmp_path / "share" / "foldback_bringup"
    assert (share / "launch" / "real.launch.py").is_file()
    assert (share / "config" / "foldback.rviz").is_file()
