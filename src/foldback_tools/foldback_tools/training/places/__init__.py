"""Training the network that gives each visible point its place on the flat garment."""
