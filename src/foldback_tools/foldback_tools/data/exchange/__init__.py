"""Demonstrations in other formats: reading them in, and writing ours out."""
