"""Where points are, relative to the robot's solids."""
