"""The simulated cell: cloth, arms, camera, faults, demonstrator and scorer."""
