"""Core's values as ROS messages, and Baxter's topics."""
