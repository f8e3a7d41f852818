from pathlib import Path

import yaml

from foldback_ros.messages import baxter_topics
from foldback_ros.messages.baxter_topics import Topic

CONFIG = Path(__file__).parents[3] / "config/bridge.yaml"


def test_the_bridge_carries_exactly_the_topics_in_use_and_queues_no_joint_command():
    groups = [value for value in vars(baxter_topics).values() if isinstance(value, tuple)]
    used = [each for group in groups for each in (group, *group) if isinstance(each, Topic)]
    bridged = {entry["topic"]: entry for entry in yaml.safe_load(CONFIG.read_text())["topics"]}
    assert {name: entry["type"] for name, entry in bridged.items()} == {
        topic.name: f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
        for topic in used
    }
    assert {bridged[topic.name]["queue_size"] for topic in baxter_topics.JOINT_COMMAND} == {1}
