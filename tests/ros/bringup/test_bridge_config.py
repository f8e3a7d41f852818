import re
from pathlib import Path

import yaml

from foldback_ros.messages import baxter_topics
from foldback_ros.messages.baxter_topics import Topic

ROOT = Path(__file__).parents[3]
CONFIG = ROOT / "config/bridge.yaml"


def test_the_bridge_carries_exactly_the_topics_in_use_and_queues_no_joint_command():
    groups = [value for value in vars(baxter_topics).values() if isinstance(value, tuple)]
    used = [each for group in groups for each in (group, *group) if isinstance(each, Topic)]
    bridged = {entry["topic"]: entry for entry in yaml.safe_load(CONFIG.read_text())["topics"]}
    assert {name: entry["type"] for name, entry in bridged.items()} == {
        topic.name: f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
        for topic in used
    }
    assert {bridged[topic.name]["queue_size"] for topic in baxter_topics.JOINT_COMMAND} == {1}


def test_compose_and_the_manual_keep_zenoh_on_loopback_unless_asked():
    bridge = yaml.safe_load((ROOT / "docker/compose.bridge.yaml").read_text())["services"]["bridge"]
    default = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", bridge["environment"]["ZENOH_CONFIG_OVERRIDE"])
    assert re.findall(r'(\w+):\["tcp/(.*?):\d+"\]', default) == [
        ("router", "127.0.0.1"),
        ("peer", "127.0.0.1"),
    ]
    assert f"ZENOH_CONFIG_OVERRIDE='{default}'" in (ROOT / "docs/baxter.md").read_text()


def test_compose_needs_zenohs_router_only_with_the_bridge_that_has_one():
    def middleware(file, service):
        services = yaml.safe_load((ROOT / "docker" / file).read_text())["services"]
        return services[service]["environment"]["RMW_IMPLEMENTATION"]

    assert "zenoh" not in middleware("compose.yaml", "foldback")
    bridged = {middleware("compose.bridge.yaml", service) for service in ("foldback", "bridge")}
    assert bridged == {"${RMW_IMPLEMENTATION:-rmw_zenoh_cpp}"}
