"""Showing the policy a top whose long sleeves lie against its body.

No demonstration has such sleeves, and the policy's plans for them are confused. They add little
to the body's width, so the top can be folded as one with cap sleeves is, which leaves them out.
"""

from dataclasses import replace

import numpy as np

from foldback_garments.folds.strategies import CAP_SLEEVE, HANGING_DROP, cuff_drop, sleeve_reach
from foldback_garments.outline import Outline

_CAP_REACH = 0.015
"""How far beyond the armpit a cap sleeve ends, in metres."""
_CAP_HEIGHT = 0.7
"""Of its upper corner, as a share of the way from the armpit up to the shoulder."""


def with_close_sleeves_as_caps(outline: Outline) -> Outline:
    """Any other garment is returned as it is."""
    if outline.family != "top":
        return outline
    if sleeve_reach(outline) >= CAP_SLEEVE or cuff_drop(outline) <= HANGING_DROP:
        return outline
    marks = dict(outline.landmarks)
    for side, outward in (("left", -1), ("right", 1)):
        low = marks[f"armpit_{side}"] + np.array([outward * _CAP_REACH, 0])
        rise = _CAP_HEIGHT * (marks[f"shoulder_{side}"][1] - low[1])
        marks |= {f"cuff_low_{side}": low, f"cuff_high_{side}": low + np.array([0, rise])}
    return replace(outline, landmarks=marks)
