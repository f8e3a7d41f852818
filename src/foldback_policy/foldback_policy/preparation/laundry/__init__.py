"""Carrying garments between the pile, the table, the stack and the rejects."""
