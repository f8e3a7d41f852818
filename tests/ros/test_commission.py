"""`foldback commission` across the ROS nodes."""

import signal
import subprocess
import sys
from functools import partial

import psutil

from foldback_core.formats.cell_file import save_cell
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.remote.simulation import await_nodes
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.cell.commissioning.record import Record
from support.command import run


def test_the_e_stop_is_tried_and_ctrl_c_in_the_next_step_ends_every_node(tmp_path):
    save_cell(World(Scene(seed=3)).cell, file := tmp_path / "cell.yaml")
    written, command = file.read_bytes(), [sys.executable, "-m", "foldback_tools", "commission"]
    command += [file, "--simulate=3", "--ros"]
    # A shell makes its background jobs, and so their children, ignore Ctrl-C.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c) as job:
        first = job.stdout.readline()
        nodes = psutil.Process(job.pid).children()
        job.send_signal(signal.SIGINT)
        assert (job.wait(60), first.split()[:2]) == (130, [b"passed", b"stop"])
    assert len(nodes) == 3 and not any(node.is_running() for node in nodes)
    steps = Record.read(file).steps
    assert {name: step.found for name, step in steps.items()} == {"stop": {"reported_as": "ESTOP"}}
    assert file.read_bytes() == written


def test_it_starts_no_executor_beside_one_that_runs(nodes, probe, tmp_path, capfd):
    save_cell(World(Scene()).cell, file := tmp_path / "cell.yaml")
    nodes.start([NodeSpec("executor", "foldback_executor.ros.node", {"dry_run": True})])
    await_nodes(probe, nodes)
    done = run(capfd, "commission", file)
    assert (done.status, "the executor node is running already" in done.err) == (1, True)
