"""Flattening a garment by the places of its visible points on the flat garment."""
