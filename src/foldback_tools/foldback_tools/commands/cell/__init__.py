"""Commands that set up, handle and test a robot cell."""
