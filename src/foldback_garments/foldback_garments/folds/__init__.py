"""Folds as geometry: creases, the strategies made of them, and how neat a result is."""
