"""Types, settings, kinematics, the role interfaces and the one fold loop."""
