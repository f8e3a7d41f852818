"""Reading a plan as one of its garment's known folds, and truing its places to that fold."""

from foldback_policy.inference.truing.places import trued
from foldback_policy.inference.truing.reading import Reading

__all__ = ["Reading", "trued"]
