"""The demonstrator, which folds by reading the cloth's true state."""
