"""Logits for a pick's token that draw it from the best of the policy's places."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.types import Array

_SAME_PLACE = 0.02
_SHARPNESS = 8.0
_NEGLIGIBLE = -12.0
_RETRY_REACH = 0.0125
"""A retry this much farther from the failed pick is e times less likely."""
_INWARD_REACH = 0.01
_CLOTH_POINTS, _ON_CLOTH, _HIDDEN_COST = 600, 0.012, 6.0
"""What seems off the cloth may only be hidden, so its cost has a limit."""
_MARGIN = 0.004
"""Allows for the offset head, which moves a pick a little from where its token puts it."""


def toward_likeliest(log_p: Array, places: Array) -> Array:
    """(B, codes), favouring the place that most probability lies around.

    The likeliest token need not be there, since many tokens differ only in their timing.
    """
    likely = log_p.max(axis=0) > _NEGLIGIBLE
    around = np.exp(log_p[:, likely]) @ (cdist(places[likely], places) < _SAME_PLACE)
    return log_p + _SHARPNESS * np.log(around + 1e-6)


@dataclass(frozen=True, eq=False)
class Retry:
    """A pick that must avoid the (K, 2) places where it `failed`, in a repair's `batch` from 0."""

    failed: Array
    batch: int
    forward: Array = field(default_factory=lambda: np.zeros(2))
    """The direction of the carry. A pick that is farther along it leaves cloth to flop behind."""
    cloth: Array | None = None
    """(N, 2) the garment's points in farthest-point order, which later batches keep near."""

    def steer(self, log_p: Array, places: Array, radius: float) -> Array:
        """(B, codes) that rule out the excluded discs.

        The first batch favours what lies just beyond them: the failed pick was the best place, and
        a near retry leaves room for another. Later batches look ever more widely.
        """
        distances = cdist(places, self.failed).min(axis=1)
        logits = log_p / (1 + self.batch) if self.batch else log_p - distances / _RETRY_REACH
        logits = logits - np.maximum((places - self.failed[-1]) @ self.forward, 0) / _INWARD_REACH
        if self.batch and self.cloth is not None:
            gaps = cdist(places, self.cloth[:_CLOTH_POINTS]).min(axis=1)
            logits = logits - np.clip((gaps - _ON_CLOTH) / _INWARD_REACH, 0, _HIDDEN_COST)
        return np.where(distances < radius + _MARGIN * (1 + self.batch), -1e3, logits)
