"""Training a policy from demonstrations."""

from foldback_core.moves import names_from

__getattr__ = names_from(f"{__name__}.procedure")
