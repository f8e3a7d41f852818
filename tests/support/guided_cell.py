"""A simulated world behind Baxter's and the ZED's topics, on wall time, that only reports."""

import time
from dataclasses import replace

import numpy as np
from baxter_core_msgs.msg import AssemblyState, DigitalIOState, EndEffectorState, EndpointState
from geometry_msgs.msg import Point
from sensor_msgs.msg import JointState, PointCloud2

from foldback_core.robot.baxter import JOINT_NAMES
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import ARMS
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.point_cloud import encode_cloud
from foldback_ros.nodes.waiting import wait_until


class GuidedCell:
    """Call `look` after moving the world's arms."""

    def __init__(self, node, world):
        self.world, self.state = world, AssemblyState(ready=True, enabled=True)
        self.grippers = [EndEffectorState(calibrated=1), EndEffectorState(calibrated=1)]
        self._rounds = 0
        self.look()
        self._publishers = {topic: node.create_publisher(*topic, 1) for topic in self._reports()}
        self._clouds = node.create_publisher(PointCloud2, CLOUD_TOPIC, 1)
        for topic in (*topics.JOINT_COMMAND, *topics.GRIPPER_COMMAND, topics.ENABLE):
            node.create_subscription(*topic, lambda message: None, 1)
        node.create_timer(0.1, self._publish)

    def look(self):
        self._joints = self.world.joints.copy()
        self._cloud = self.world.grab(self.world.time + 1e-6)

    def await_reports(self, count):
        wanted = self._rounds + count
        wait_until(lambda: self._rounds >= wanted, 30, "the cell's reports")

    def _reports(self):
        names, angles = np.ravel(JOINT_NAMES).tolist(), self._joints.ravel().tolist()
        reports = {topics.STATE: self.state, topics.JOINTS: JointState(name=names, position=angles)}
        for arm in ARMS:
            x, y, z = hands_at(self._joints, np.zeros(2))[arm, :3].tolist()
            reports[topics.ENDPOINT[arm]] = endpoint = EndpointState()
            endpoint.pose.position = Point(x=x, y=y, z=z)
            reports[topics.GRIPPER[arm]] = self.grippers[arm]
            reports[topics.CUFF[arm]] = DigitalIOState()
        return reports

    def _publish(self):
        self._rounds += 1
        for topic, message in self._reports().items():
            self._publishers[topic].publish(message)
        if self._clouds.get_subscription_count():
            self._clouds.publish(encode_cloud(replace(self._cloud, stamp=time.time())))
