"""What a live bridge looks like from ROS 2. It keeps every command that would reach the robot."""

from contextlib import contextmanager

from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.running import background_node

COMMAND_TOPICS = (
    topics.ENABLE,
    topics.RESET,
    *topics.JOINT_COMMAND,
    *topics.COMMAND_TIMEOUT,
    *topics.SPEED_RATIO,
    *topics.GRIPPER_COMMAND,
)


def overhear(node):
    """A list that fills with (topic, message) for every command."""
    heard = []
    for topic in COMMAND_TOPICS:
        node.create_subscription(*topic, lambda m, topic=topic: heard.append((topic, m)), 1000)
    return heard


@contextmanager
def stand_in_bridge(published=(topics.STATE, topics.JOINTS)):
    with background_node("ros_bridge", "/") as node:
        for topic in published:
            topic.publisher(node, 1)
        yield overhear(node)
