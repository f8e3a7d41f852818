"""The trajectory controllers of a robot that ros2_control drives, and stopping them."""

from action_msgs.srv import CancelGoal
from rclpy.node import Node

from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARMS


def trajectory_actions(robot: RobotSettings) -> dict[str, list[int]]:
    """The arms of each action. One controller may have both."""
    names = [arm.trajectory_action for arm in robot.arms]
    return {name: [arm for arm in ARMS if names[arm] == name] for name in names}


def status_topics(robot: RobotSettings) -> dict[str, str]:
    """By action, the topic that whatever serves it publishes."""
    names = (*trajectory_actions(robot), *(arm.gripper_action for arm in robot.arms))
    return {name: f"{name}/_action/status" for name in names}


class Brake:
    """Make it well before use, so that discovery has found the controllers."""

    def __init__(self, node: Node, robot: RobotSettings) -> None:
        self._node = node
        self._clients = [
            node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
            for action in trajectory_actions(robot)
        ]

    @property
    def ready(self) -> bool:
        return all(client.service_is_ready() for client in self._clients)

    def apply(self) -> None:
        """Cancel every trajectory, whereupon a controller holds the pose that it measures."""
        for client in self._clients:
            client.remove_pending_request(client.call_async(CancelGoal.Request()))

    def close(self) -> None:
        for client in self._clients:
            self._node.destroy_client(client)
