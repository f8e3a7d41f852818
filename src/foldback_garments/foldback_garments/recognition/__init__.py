"""Recognising a garment from above: its category, its landmarks, and how it lies."""

from foldback_garments.recognition.recogniser import Recognition, recognise, recognise_points

__all__ = ["Recognition", "recognise", "recognise_points"]
