"""Several garments that can touch."""
