"""Drawing the outlines of garments, with proportions that cover those of real clothes."""

from foldback_garments.cuts.drawing import draw_outline

__all__ = ["draw_outline"]
