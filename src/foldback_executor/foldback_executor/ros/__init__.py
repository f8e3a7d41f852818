"""The Baxter driver and the executor node."""
