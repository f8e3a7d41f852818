"""ros2_control's controllers, as Jazzy's behave, over the simulated cell."""
