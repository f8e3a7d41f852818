"""The simulated depth camera, and the light in which it sees."""
