"""From a calibrated cell to a trusted one, a small step at a time."""
