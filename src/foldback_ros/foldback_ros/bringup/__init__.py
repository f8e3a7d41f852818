"""The node graph, and the starting of it on a network of its own."""
