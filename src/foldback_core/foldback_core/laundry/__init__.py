"""Folding a pile of garments, one after another, onto a stack."""
