"""Stopping simulated folds by every cause, over and over."""
