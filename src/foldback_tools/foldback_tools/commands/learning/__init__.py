"""Commands that make, move and learn from demonstrations."""
