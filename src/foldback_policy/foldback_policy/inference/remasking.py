"""Which tokens are generated again. Masks and confidences are (2, N): a stream per arm."""

from collections.abc import Sequence

import numpy as np

from foldback_core.key_actions import stages_of
from foldback_core.settings import Method
from foldback_core.types import ARMS, Array, Failure, KeyAction, Plan
from foldback_policy.network.tokenizer import STEPS_PER_TOKEN


def tokens_touched(steps: int) -> int:
    """How many tokens the first `steps` steps reach into."""
    return -(-steps // STEPS_PER_TOKEN)


def window_tokens(key: KeyAction) -> slice:
    """I_k: the fewest tokens that cover a key action's window."""
    return slice(key.start // STEPS_PER_TOKEN, tokens_touched(key.stop))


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


def reopened_stage(plan: Plan, keys: tuple[KeyAction, ...], index: int, failure: Failure) -> Array:
    """The failed arms' tokens from the start of the stage through the move away from its Place.

    Left in place, the approach and the Place would pin the retry to the pick that failed.
    """
    stage = next(stage for stage in stages_of(keys) if index in stage)
    mask = np.zeros(plan.tokens.shape, bool)
    for arm in set(ARMS) & set(failure.arms):
        done = [keys[i].stop for i in range(stage.start, index) if arm in keys[i].arms]
        first = min(tokens_touched(max([plan.verified, *done])), window_tokens(failure.pick).start)
        mask[arm, first : window_tokens(keys[stage[-1]]).stop + 1] = True
    return mask
