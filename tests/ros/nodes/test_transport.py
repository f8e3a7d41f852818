"""Data travels by UDP on this machine, so that a killed node leaves nothing broken behind."""

import os
import socket
from pathlib import Path

import psutil

from foldback_ros.bringup.graph import FAST_DDS_PROFILE, NodeSpec
from foldback_ros.bringup.isolation import domain_ports
from foldback_ros.nodes.transport import choose_profile
from foldback_ros.remote.simulation import await_nodes

(PROFILE,) = FAST_DDS_PROFILE
SERVER = NodeSpec("fold_server", "foldback_ros.fold_server")


def test_a_node_opens_no_shared_memory_port_even_outside_a_simulation(nodes, probe, monkeypatch):
    monkeypatch.delenv(PROFILE)
    nodes.start([SERVER])
    await_nodes(probe, nodes)
    maps = Path(f"/proc/{nodes.running['fold_server'].pid}/maps").read_text()
    assert "libfastrtps" in maps
    assert "fastrtps_port" not in maps


def test_without_its_profile_a_node_still_joins_no_multicast_group(
    nodes, probe, domain, monkeypatch
):
    monkeypatch.setenv(PROFILE, "gone.xml")
    nodes.start([SERVER])
    await_nodes(probe, nodes)
    process = psutil.Process(nodes.running["fold_server"].pid)
    ports = {connection.laddr.port for connection in process.net_connections("udp")}
    multicast, *unicast = domain_ports(domain)
    assert ports & set(unicast)
    assert multicast not in ports


def test_a_users_own_profile_stays(monkeypatch):
    monkeypatch.setenv(PROFILE, "lab.xml")
    choose_profile()
    assert os.environ[PROFILE] == "lab.xml"


def test_a_nodes_sockets_hold_more_than_a_plain_one(probe, domain):
    def size(descriptor):
        with socket.socket(fileno=os.dup(descriptor)) as each:
            return each.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)

    *listened, _reserved = domain_ports(domain)
    connections = psutil.Process().net_connections("udp")
    sizes = [size(each.fd) for each in connections if each.laddr.port in listened]
    with socket.socket(type=socket.SOCK_DGRAM) as plain:
        assert min(sizes) > size(plain.fileno())
