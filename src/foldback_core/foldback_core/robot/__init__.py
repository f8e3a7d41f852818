"""The robot's model, its kinematics, and the checks that a motion must pass."""
