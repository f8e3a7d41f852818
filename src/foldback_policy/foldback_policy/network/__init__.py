"""The policy's networks, and the frame in which they see a garment."""
