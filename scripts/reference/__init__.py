"""Writes docs/reference from the code. Run `make reference`."""
