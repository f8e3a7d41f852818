"""Cloth: its mesh, its engines, and the pinches that move it."""
