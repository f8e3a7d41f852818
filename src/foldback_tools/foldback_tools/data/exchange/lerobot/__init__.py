"""LeRobot's data sets, read and written without LeRobot."""
