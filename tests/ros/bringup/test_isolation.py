"""A simulation's network is its own."""

import os

import pytest

from foldback_core.errors import FoldBackError
from foldback_ros.bringup import isolation
from foldback_ros.bringup.isolation import isolated
from foldback_ros.nodes.running import background_node

LAB = {
    "ROS_DOMAIN_ID": "7",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    "ROS_STATIC_PEERS": "127.0.0.2",
    "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
    "RMW_IMPLEMENTATION": "rmw_zenoh_cpp",
    "FASTRTPS_DEFAULT_PROFILES_FILE": "lab.xml",
    "CYCLONEDDS_URI": "lab.xml",
}


def test_none_of_the_callers_settings_apply_and_all_come_back(monkeypatch):
    for name, value in LAB.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with isolated() as domain:
        assert not LAB.items() & os.environ.items()
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert os.environ["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp"
        assert os.environ["ROS_DOMAIN_ID"] == str(domain)
    assert dict(os.environ) == before


def test_the_domain_of_a_running_node_is_never_chosen(monkeypatch):
    with isolated() as domain:
        pass
    with monkeypatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        with background_node("bridge"):
            patch.delenv("ROS_DOMAIN_ID")
            patch.setattr(isolation, "_DOMAINS", [domain])
            with pytest.raises(FoldBackError, match="in use"), isolated():
                pass


def test_the_callers_domain_is_never_chosen_even_when_idle(monkeypatch):
    with isolated() as idle:
        pass
    monkeypatch.setenv("ROS_DOMAIN_ID", str(idle))
    monkeypatch.setattr(isolation, "_DOMAINS", [idle])
    with pytest.raises(FoldBackError, match="in use"), isolated():
        pass


def test_two_simulations_never_share_a_domain(domain, monkeypatch):
    monkeypatch.delenv("ROS_DOMAIN_ID")
    monkeypatch.setattr(isolation, "_DOMAINS", [domain])
    with pytest.raises(FoldBackError, match="in use"), isolated():
        pass
