"""Training the landmark net, on drawn clouds and on what the simulated cell shows."""
