"""The lifts that a fold's log kept, and what a monitor makes of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from foldback_core.formats.fold_log_records import VerdictRecord
from foldback_core.formats.fold_log_views import observation_of
from foldback_core.types import Array
from foldback_learn.model_files import best_device
from foldback_monitor.lifts import Lift, lift_of
from foldback_monitor.monitor import read_monitor


def logged_lift(verdict: VerdictRecord, held: bool) -> Lift | None:
    """None if the log did not keep its views."""
    if verdict.views is None:
        return None
    before, after = map(observation_of, verdict.views)
    return lift_of(before, after, verdict.arm, held)


def verified_by(folder: Path, lifts: Sequence[Lift]) -> Array:
    """(N,) whether the monitor in this folder takes each lift for held."""
    (info, classifier), verified = read_monitor(folder), []
    for lift in lifts:
        rng = np.random.default_rng(0)
        pair = np.array([[view.as_input(info, rng) for view in (lift.before, lift.after)]])
        logit = classifier(torch.tensor(pair, device=best_device()))
        verified.append(float(logit.sigmoid()) >= info.threshold)
    return np.array(verified, bool)
