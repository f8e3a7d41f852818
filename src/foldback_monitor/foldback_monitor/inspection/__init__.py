"""Judging a fold from the camera alone."""
