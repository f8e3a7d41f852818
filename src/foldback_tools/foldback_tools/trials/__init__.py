"""Simulated folds, their metrics, and running many at once."""
