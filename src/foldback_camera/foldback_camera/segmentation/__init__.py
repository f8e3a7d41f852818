"""Telling table, cloth and other things apart, in an image on the table's plane."""
