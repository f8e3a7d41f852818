"""Showing a fold in rviz."""
