"""The launch files under the real `ros2 launch`, where that is installed."""

import json
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from foldback_msgs.srv import Score

from foldback_core.errors import ErrorCode
from foldback_garments.cuts import draw_outline
from foldback_garments.outline_file import write_outline
from foldback_ros.bringup.graph import START_SECONDS
from foldback_ros.client import FoldClient
from foldback_ros.nodes.waiting import call, wait_until
from foldback_ros.remote.simulator_controls import SimulatorControls
from support.graph_runs import running

pytest.importorskip("launch_ros", reason="launch_ros is not installed, and PyPI does not have it")
if shutil.which("ros2") is None:
    pytest.skip("the ros2 command is not on the path", allow_module_level=True)

LAUNCH = ["ros2", "launch", "--noninteractive", "foldback_bringup"]


@pytest.fixture(autouse=True)
def _logs_stay_in_the_test(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.timeout(1200)
def test_the_real_launch_is_rehearsed_as_the_simulator_says_to(probe, tmp_path):
    simulator, log = tmp_path / "simulator.log", tmp_path / "launch.log"
    scorer = probe.create_client(Score, "simulator/score")
    with running([*LAUNCH, "sim.launch.py", "simulator_only:=true", "faults:=off"], simulator):
        wait_until(scorer.service_is_ready, START_SECONDS, "the simulator")
        advised = re.search(r"real\.launch\.py .*", simulator.read_text())[0].split()
        with running([*LAUNCH, *advised, "speed_scale:=1.0"], log):
            outcome = FoldClient(probe, 120).fold("towel")
        assert outcome.code == ErrorCode.NONE, outcome.message
        assert json.loads(call(scorer, Score.Request(), START_SECONDS).score)["success"]


@pytest.mark.timeout(600)
def test_sigterm_to_the_launch_stops_a_fold_of_an_outline(probe, tmp_path):
    write_outline(tmp_path / "my shirt.json", draw_outline("tshirt", np.random.default_rng(0)))
    scene = ["outline:=~/my shirt.json", "bending:=0.02", "friction:=1", "simulator_only:=true"]
    arms, simulator = SimulatorControls(probe), tmp_path / "simulator.log"
    with running([*LAUNCH, "sim.launch.py", *scene], simulator), ThreadPoolExecutor(1) as pool:
        arms.wait(0.1)
        advised = re.search(r"real\.launch\.py .*", simulator.read_text())[0].split()
        with running([*LAUNCH, *advised], tmp_path / "launch.log") as launch:
            goal = pool.submit(FoldClient(probe, 120).fold, "tshirt")
            wait_until(lambda: arms.streamed > 2.5 or goal.done(), 240, "the arms to move")
            sent_at = arms.now
            launch.terminate()
            assert goal.result(60).code == ErrorCode.TERMINATED
            arms.wait(1.5)
        track = arms.track(sent_at)
        assert not track.commanded[track.times > track.times[-1] - 0.5].any()


def launched(*arguments):
    return subprocess.run([*LAUNCH[:3], *arguments], capture_output=True, text=True, timeout=60)


def test_a_mistyped_argument_starts_no_node(domain):
    run = launched("foldback_bringup", "real.launch.py", "dryrun:=true")
    assert run.returncode == 1
    assert "did you mean dry_run?" in run.stdout
    assert "process started" not in run.stdout


PARENT = """
launch:
- arg: {name: gripper, default: electric}
- let: {name: lab, value: two}
- include:
    file: $(find-pkg-share foldback_bringup)/launch/real.launch.py
    arg: [{name: NAME, value: "7"}]
"""


@pytest.mark.parametrize(
    ("name", "said"),
    [("speedscale", "did you mean speed_scale?"), ("speed_scale", "executor parameters: speed")],
)
def test_a_launch_file_that_includes_ours_may_have_names_of_its_own(domain, tmp_path, name, said):
    parent = tmp_path / "lab.launch.yaml"
    parent.write_text(PARENT.replace("NAME", name))
    assert said in launched(parent).stdout


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_nodes_end_with_the_launch(domain, tmp_path, number):
    log = tmp_path / "launch.log"
    with running([*LAUNCH, "real.launch.py", "dry_run:=true"], log) as launch:
        wait_until(lambda: "ready for goals" in log.read_text(), 120, "the nodes")
        nodes = psutil.Process(launch.pid).children()
        launch.send_signal(number)
        _, left = psutil.wait_procs(nodes, 30)
        for node in left:
            node.kill()
    assert (len(nodes), left) == (5, [])
    assert log.read_text().count("DRY RUN") == 2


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
        assert launch.wait(120) == 1
    assert "executor parameters: speed_scale" in log.read_text()
