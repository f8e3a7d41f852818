"""Nodes as processes: how they start, refuse to, and end."""

import ipaddress
import subprocess
import sys

import psutil
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.client import connect
from foldback_ros.nodes.waiting import holds_within, wait_until
from foldback_ros.remote.simulation import await_nodes

SERVER = NodeSpec("fold_server", "foldback_ros.fold_server")
POLICY = NodeSpec("policy", "support.scripted_policy")


@pytest.mark.parametrize(
    ("node", "parameters", "named"),
    [
        (SERVER, {"anser_timeout": 3.0}, "no parameter anser_timeout"),
        (SERVER, {"method.retries": 99}, "retries"),
        (POLICY, {"cell_file": "1e3"}, "cannot read the cell file 1e3"),
        (POLICY, {"cell_file": "cell.yaml", "model": "a: 'é\"#"}, "a: 'é\"# is damaged"),
    ],
)
def test_a_node_refuses_to_start_in_one_line(nodes, tmp_path, monkeypatch, node, parameters, named):
    monkeypatch.chdir(tmp_path)
    save_cell(Cell(), tmp_path / "cell.yaml")
    nodes.start([node.given(parameters)])
    nodes.running[node.name].wait(60)
    with pytest.raises(FoldBackError, match=named) as refusal:
        nodes.check()
    assert refusal.value.code == ErrorCode.BAD_INPUT
    assert len(nodes.output(node.name).splitlines()) == 1


def test_a_graph_lives_in_its_namespace_and_names_a_node_that_never_came(domain):
    with NodeProcesses("cell_two") as processes, connect("cell_two") as client:
        processes.start([SERVER.given({"start_timeout": 0.5})])
        await_nodes(client.node, processes)
        outcome = client.fold()
        topics = dict(client.node.get_topic_names_and_types())
        server = processes.running["fold_server"]
    assert (outcome.code, outcome.message) == (
        ErrorCode.NODE_DEAD,
        "the camera node has not started",
    )
    assert "/cell_two/events" in topics
    assert not [topic for topic in topics if topic.startswith("/foldback")]
    assert server.returncode == 0


def test_a_client_without_a_server_gives_up(domain):
    with (
        connect(server_timeout=0.2) as client,
        pytest.raises(FoldBackError, match="/foldback/fold"),
    ):
        client.fold()


def test_a_node_joins_no_multicast_group(nodes, probe, domain):
    """Beyond this machine, discovery is multicast on the domain's first port."""
    nodes.start([SERVER])
    await_nodes(probe, nodes)
    process = psutil.Process(nodes.running["fold_server"].pid)
    bound = [connection.laddr for connection in process.net_connections("udp")]
    assert any(0 < port - (7400 + 250 * domain) < 250 for _, port in bound)
    assert not [
        ip
        for ip, port in bound
        if ipaddress.ip_address(ip).is_multicast or port == 7400 + 250 * domain
    ]
    assert process.environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


PARENT = """
import time
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.bringup.processes import NodeProcesses
with NodeProcesses() as processes:
    processes.start([NodeSpec("fold_server", "foldback_ros.fold_server")])
    time.sleep(60)
"""
ROS2_RUN = """
import subprocess, sys
subprocess.run([sys.executable, "-m", "foldback_ros.fold_server"])
"""


@pytest.mark.parametrize(
    ("name", "script"), [("up", PARENT), ("ros2", ROS2_RUN)], ids=["up", "run"]
)
def test_nodes_end_when_their_parent_is_killed(probe, tmp_path, monkeypatch, name, script):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / name).write_text(script)
    with subprocess.Popen([sys.executable, tmp_path / name]) as parent:
        try:
            wait_until(lambda: "fold_server" in probe.get_node_names(), 60, "the node")
            (child,) = psutil.Process(parent.pid).children()
        finally:
            parent.kill()

    def ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    if not holds_within(ended, 30):
        child.kill()
        pytest.fail("the node outlived its parent")


NOISY = """
import os
from foldback_ros.nodes.running import background_node
with background_node("command"):
    os.write(1, b"middleware")
    print("during")
print("after")
"""


def test_the_middlewares_chatter_stays_out_of_a_commands_output(domain):
    run = subprocess.run([sys.executable, "-c", NOISY], capture_output=True, text=True, timeout=60)
    assert run.stdout == "during\nafter\n"
    assert "middleware" in run.stderr
