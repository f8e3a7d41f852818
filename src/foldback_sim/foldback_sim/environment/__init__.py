"""The simulated cell as Gymnasium environments."""
