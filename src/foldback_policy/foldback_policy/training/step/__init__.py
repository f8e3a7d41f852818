"""Training the step policy."""
