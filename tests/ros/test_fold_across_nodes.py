"""The whole simulated graph, with the shipped models."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from sensor_msgs.msg import JointState

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.fold_log import read_log
from foldback_ros.bringup.graph import simulated_nodes
from foldback_ros.client import FoldClient
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.simulation import await_nodes
from foldback_ros.remote.simulator_controls import SimulatorControls, next_garment
from support.command import run


@pytest.mark.timeout(900)
def test_a_fold_recovers_from_a_slip_with_nothing_sourced_and_leaves_no_process(tmp_path):
    unsourced = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    wheels = os.environ.get(unsourced[-1])
    environment = {k: v for k, v in os.environ.items() if not (wheels and k in unsourced)}
    environment |= {"TMPDIR": str(tmp_path), "RMW_IMPLEMENTATION": "the_labs_own"}
    flags = [
        "--ros",
        "--slip",
        "one",
        "--faults",
        "off",
        "--size",
        "0.35x0.55",
        "--json",
        "--out",
        "a fold",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "foldback_tools", "fold", *flags],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["neat"] and result["retries"] >= 1
    kinds = [event["kind"] for event in result["events"]]
    assert kinds.index("judged") < kinds.index("rolled_back") < kinds.index("repaired")
    out = tmp_path / "a fold"
    assert {path.suffix for path in out.iterdir()} >= {".gif", ".png", ".jsonl"}
    assert [entry.kind for entry in read_log(next(out.glob("*.jsonl"))).entries] == kinds
    commands = (" ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if str(tmp_path) in command]


@pytest.mark.timeout(600)
def test_killing_the_policy_midway_leaves_the_arms_still_and_names_it(nodes, probe, tmp_path):
    samples, events = [], []

    def note(state):
        if len(state.name) > 1:
            samples.append(
                (state.header.stamp.sec + state.header.stamp.nanosec / 1e9, state.position)
            )

    def travel(seconds):
        recent = [angles for stamp, angles in list(samples) if stamp >= samples[-1][0] - seconds]
        return np.ptp(recent, axis=0).max() if recent else 0.0

    probe.create_subscription(JointState, "/robot/joint_states", note, 1)
    own = {"fold_server": {"log_dir": str(tmp_path)}, "executor": {"speed_scale": 0.1}}
    nodes.start(simulated_nodes({}, nodes.folder, own=own))
    client = FoldClient(probe)
    await_nodes(probe, nodes)
    with ThreadPoolExecutor() as pool:
        fold = pool.submit(client.fold, on_event=events.append, timeout=300)
        wait_until(lambda: fold.done() or travel(1.0) > 0.02, 120, "the arms to move")
        nodes.running["policy"].kill()
        outcome = fold.result()
    assert (outcome.code, outcome.stages_completed) == (ErrorCode.NODE_DEAD, 0), outcome
    assert "the policy node" in outcome.message
    ended = samples[-1][0]
    wait_until(lambda: samples[-1][0] > ended + 2.5, 60, "the simulator's clock")
    assert travel(1.5) < 0.002


@pytest.mark.timeout(900)
def test_flattening_can_be_canceled_and_the_next_garment_is_put_aside(nodes, probe, tmp_path):
    scene = {"garment": "napkin", "size": [0.3, 0.3], "start": "crumpled", "faults": False}
    server = {"log_dir": str(tmp_path), "method.inspect": False}  # It judges, but goes on anyway.
    own = {"fold_server": server, "simulator": {"real_time_factor": 10.0}}
    nodes.start(simulated_nodes(scene, nodes.folder, own=own))
    client, events = FoldClient(probe), []
    await_nodes(probe, nodes)

    def cancel_the_first_move(event):
        if event.kind == "preparing":
            client.cancel()

    outcome = client.fold("auto", on_event=cancel_the_first_move)
    assert (outcome.code, outcome.stages_planned) == (ErrorCode.CANCELED, 0)
    with pytest.raises(FoldBackError, match="unknown garment 'sock'"):
        next_garment(probe, "sock")
    assert next_garment(probe, start="flat") == "napkin"
    outcome = client.fold("auto", put_aside=True, on_event=events.append)
    assert (outcome.code, outcome.garment) == (0, "napkin"), outcome
    kinds = [event.kind for event in events]
    assert kinds.index("recognised") < kinds.index("verdict") < kinds.index("preparing")
    *_, as_left = (event for event in events if event.kind == "verdict")
    assert kinds.count("verdict") == 2 and as_left.inspection.quality == outcome.quality > 0.1


@pytest.mark.timeout(600)
def test_a_visitor_stops_the_arms_and_they_go_home_once_it_has_left(nodes, probe, tmp_path, capfd):
    own = {"fold_server": {"log_dir": str(tmp_path)}, "executor": {"speed_scale": 0.25}}
    nodes.start(simulated_nodes({"depth": "sharp"}, nodes.folder, own=own))
    client, simulator = FoldClient(probe), SimulatorControls(probe)
    await_nodes(probe, nodes)
    with ThreadPoolExecutor() as pool:
        fold = pool.submit(client.fold, timeout=300)
        wait_until(lambda: fold.done() or simulator.streamed > 2, 120, "the arms to move")
        simulator.inject("visitor")
        assert fold.result().code == ErrorCode.WORKSPACE_ENTERED, fold.result()
    simulator.inject("visitor", False)
    simulator.wait(0.5)
    homed = run(capfd, "home", "--timeout", 60)
    assert (homed.status, "not checked" in homed.err) == (0, False), homed.err
