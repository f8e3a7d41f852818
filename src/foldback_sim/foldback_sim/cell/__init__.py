"""The simulated cell: garment, arms, grasps and camera."""
