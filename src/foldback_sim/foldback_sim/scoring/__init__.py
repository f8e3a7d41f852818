"""Judging and picturing a fold from the cloth's true state."""
