"""Terms added to a pick token's logits, to draw it from the best of the policy's places."""

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.types import Array

_SAME_PLACE = 0.02
_SHARPNESS = 8.0
_NEGLIGIBLE = -12.0
_RETRY_REACH = 0.0125
"""A retry this much farther from the failed pick is e times less likely."""
_MARGIN = 0.004
"""Allows for the offset head, which moves a pick a little from where its token puts it."""


def toward_likeliest(log_p: Array, places: Array) -> Array:
    """(B, codes), favouring the place that most probability lies around.

    The likeliest token need not be there, since many tokens differ only in their timing.
    """
    likely = log_p.max(axis=0) > _NEGLIGIBLE
    around = np.exp(log_p[:, likely]) @ (cdist(places[likely], places) < _SAME_PLACE)
    return _SHARPNESS * np.log(around + 1e-6)


def just_clear(failed: Array, places: Array, radius: float) -> Array:
    """(codes,), ruling out the excluded discs and favouring what lies just beyond them.

    The failed pick was the best place, and a near retry also leaves room for another.
    """
    distances = cdist(places, failed).min(axis=1)
    return np.where(distances < radius + _MARGIN, -1e3, -distances / _RETRY_REACH)
