"""`foldback up`, as a user runs it."""

import signal
import subprocess
import sys
from pathlib import Path

from foldback_ros.bringup.graph import START_SECONDS
from foldback_ros.nodes.waiting import wait_until
from support.graph_runs import running
from support.stand_in_bridge import stand_in_bridge

UP = [sys.executable, "-m", "foldback_tools", "up"]
LABS_MIDDLEWARE = ["env", "RMW_IMPLEMENTATION=the_labs_own"]
EXAMPLE = Path(__file__).parents[3] / "examples" / "fold_towel.py"


def test_up_serves_the_example_on_the_callers_domain_and_leaves_nothing_behind(domain, tmp_path):
    params, log = tmp_path / "params.yaml", tmp_path / "up.log"
    params.write_text(f"fold_server: {{ros__parameters: {{dry_run: true, log_dir: {tmp_path}}}}}")
    with running([*LABS_MIDDLEWARE, *UP, "--params-file", params], log, signal.SIGTERM) as up:
        wait_until(lambda: up.poll() or "ready:" in log.read_text(), START_SECONDS, "the nodes")
        assert f"/foldback/fold on ROS domain {domain}" in log.read_text()
        example = subprocess.run(
            [sys.executable, EXAMPLE], capture_output=True, text=True, timeout=120
        )
    assert "finished: dry run" in example.stdout
    assert (example.returncode, up.returncode) == (0, 0)
    assert "Traceback" not in log.read_text()


def test_up_refuses_to_start_beside_a_bridge(domain, tmp_path):
    log = tmp_path / "up.log"
    with stand_in_bridge() as commands, running(UP, log) as up:
        assert up.wait(START_SECONDS) == 2
    assert "a real robot may be on this ROS domain" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert not commands
