"""Generating, refining and repairing plans with a trained policy."""
