"""Checked, recorded and reversible motion, and the Baxter driver."""
