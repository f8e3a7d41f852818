"""Which tokens are generated again. Masks and confidences are (2, N): a stream per arm."""

from collections.abc import Sequence

import numpy as np

from foldback_core.settings import Method
from foldback_core.types import Array, KeyAction
from foldback_policy.inference.drafts import window_tokens


def least_likely(scores: Array, among: Array, share: float) -> Array:
    """The mask of the given share of the tokens `among` that have the lowest scores."""
    order = np.argsort(np.where(among, scores, np.inf), axis=None, kind="stable")
    mask = np.zeros(scores.shape, bool)
    mask.flat[order[: int(share * among.sum() + 0.5)]] = True
    return mask


def segment_share(segment: int, method: Method) -> float:
    """Eq. 2: the share remasked in the `segment`-th segment after a failure, from 1."""
    return method.rho_base + (method.rho_near - method.rho_base) * method.alpha ** (segment - 1)


def distance_guided_mask(
    confidence: Array, failed: KeyAction, later: Sequence[KeyAction], method: Method
) -> Array:
    """M: all of the failed window, and a share of each later segment that falls with distance."""
    mask = np.zeros(confidence.shape, bool)
    mask[:, window_tokens(failed)] = True
    start = window_tokens(failed).stop
    for segment, key in enumerate(later, 1):
        stop = confidence.shape[1] if segment == len(later) else max(start, window_tokens(key).stop)
        among = np.zeros_like(mask)
        among[:, start:stop] = True
        mask |= least_likely(confidence, among, segment_share(segment, method))
        start = stop
    return mask


def repair_mask(
    confidence: Array, failed: KeyAction, later: Sequence[KeyAction], method: Method
) -> Array:
    """M, by the method's `remasking`."""
    if method.remasking == "distance-guided":
        return distance_guided_mask(confidence, failed, later, method)
    index = np.broadcast_to(np.arange(confidence.shape[1]), confidence.shape)
    window = window_tokens(failed)
    onward, after = index >= window.start, index >= window.stop
    return {
        "future": onward,
        "window": onward & ~after,
        "confidence": least_likely(confidence, onward, method.rho_base),
        "after-window": least_likely(confidence, after, method.rho_base),
    }[method.remasking]
