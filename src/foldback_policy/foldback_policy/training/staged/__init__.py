"""Training the stage policy."""
