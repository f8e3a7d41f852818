"""The launch files under the real `ros2 launch`, where that is installed."""

import shutil
import subprocess

import pytest

from foldback_core.errors import ErrorCode
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.client import FoldClient
from foldback_ros.remote.simulation import RemoteScorer, await_nodes
from support.graph_runs import running

pytest.importorskip("launch_ros", reason="launch_ros is not installed, and PyPI does not have it")
if shutil.which("ros2") is None:
    pytest.skip("the ros2 command is not on the path", allow_module_level=True)

LAUNCH = ["ros2", "launch", "--noninteractive", "foldback_bringup"]


@pytest.fixture(autouse=True)
def _logs_stay_in_the_test(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.timeout(1200)
def test_the_real_launch_folds_against_the_simulators_topics(nodes, probe, tmp_path):
    cell_file = tmp_path / "cell.yaml"
    scene = {"cell_file": str(cell_file), "faults": False, "real_time_factor": 10.0}
    nodes.start([NodeSpec("simulator", "foldback_sim.ros.node", scene)])
    scorer = RemoteScorer(probe, nodes)
    await_nodes(probe, nodes)
    command = [*LAUNCH, "real.launch.py", "use_sim_time:=true", f"cell_file:={cell_file}"]
    with running(command, tmp_path / "launch.log"):
        outcome = FoldClient(probe, 120).fold("towel")
    assert outcome.code == ErrorCode.NONE, outcome.message
    assert scorer.score([])["success"]


def test_the_real_launch_without_a_cell_file_refuses_goals(probe, tmp_path):
    with running([*LAUNCH, "real.launch.py"], tmp_path / "launch.log"):
        assert FoldClient(probe, 120).fold("towel").code == ErrorCode.NOT_CALIBRATED


def test_the_sim_launch_answers_the_ros2_command_in_its_namespace(domain, tmp_path):
    command = [*LAUNCH, "sim.launch.py", "namespace:=two", "size:=0.35x0.55", "faults:=off"]
    goal = ["/two/fold", "foldback_msgs/action/Fold", "{garment: towel, dry_run: true}"]
    with running(command, tmp_path / "launch.log"):
        answer = subprocess.run(
            ["ros2", "action", "send_goal", *goal, "--feedback"],
            capture_output=True,
            text=True,
            timeout=240,
        )
    assert "kind: planned" in answer.stdout
    assert "status: SUCCEEDED" in answer.stdout


def test_a_refused_setting_ends_the_whole_launch(domain, tmp_path):
    log = tmp_path / "launch.log"
    with running([*LAUNCH, "real.launch.py", "speed_scale:=7"], log) as launch:
        launch.wait(120)
    assert "executor parameters: speed_scale" in log.read_text()
