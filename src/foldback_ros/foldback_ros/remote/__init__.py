"""The fold loop's roles and the simulator, as clients of other nodes."""
