"""The driver of any robot that ros2_control runs."""
