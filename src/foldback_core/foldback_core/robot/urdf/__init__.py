"""Reading a robot's joints and shapes from its URDF."""
