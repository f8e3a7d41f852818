"""The monitor as a ROS 2 node."""
