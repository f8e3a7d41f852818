"""The simulator behind Baxter's and the ZED wrapper's topics."""
