"""Training a whole model, with its recipes and curves."""
