"""The trained classifier in the monitor's role."""

from pathlib import Path

import numpy as np
import torch

from foldback_core.types import Observation, Verdict
from foldback_learn.model_files import best_device, load_weights, reading_model
from foldback_monitor.classifier import GraspClassifier, MonitorInfo
from foldback_monitor.crops import crop, require_view
from foldback_monitor.surroundings import Surroundings

SHIPPED = Path(__file__).with_name("model")


def read_monitor(folder: Path) -> tuple[MonitorInfo, GraspClassifier]:
    with reading_model(folder):
        info = MonitorInfo.read(folder)
        load_weights(folder, info, classifier := GraspClassifier(info))
    return info, classifier


class GraspMonitor:
    """Judges with the monitor in the folder `model`, or with the shipped one."""

    def __init__(self, model: Path | None = None) -> None:
        self._info, self._classifier = read_monitor(model or SHIPPED)

    def judge(
        self, before: Observation, after: Observation, arms: tuple[int, ...]
    ) -> tuple[Verdict, ...]:
        return tuple(self._verdict(before, after, arm) for arm in arms)

    def _verdict(self, before: Observation, after: Observation, arm: int) -> Verdict:
        """Eq. 1."""
        require_view(after, arm)
        rng, crops, pair = np.random.default_rng(0), [], []
        for view in (before, after):
            pose = view.state.hands[arm]
            crops.append(crop(view.dense, pose, self._info.crop))
            pair.append(Surroundings.of(view, pose, self._info.crop).as_input(self._info, rng))
        logit = self._classifier(torch.tensor(np.array([pair]), device=best_device()))
        probability = float(logit.sigmoid())
        return Verdict(arm, probability, probability >= self._info.threshold, crops[0], crops[1])
