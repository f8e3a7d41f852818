"""Checking a cell, and testing its stops."""
