"""The orders in which episodes pick and place, and how widely the picks of each are spread."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from foldback_core.settings import method_named
from foldback_core.types import ARM_NAMES, POSITION, Array, KeyAction
from foldback_learn.dataset import Episode
from foldback_policy.network.frame import NOMINAL_SIZE, GarmentFrame

_COMMON = 0.1
"""A strategy with a smaller share of the episodes has too few to judge its spread by."""
_SAME_PART = 0.15
"""Picks farther apart are of different parts of the garment, so neither is a retry of the other."""


def strategy_of(keys: tuple[KeyAction, ...]) -> str:
    """Such as `pick both, place both, pick left, place left`."""
    hands = ("both" if len(key.arms) > 1 else ARM_NAMES[key.arms[0]] for key in keys)
    return ", ".join(f"{key.kind} {hand}" for key, hand in zip(keys, hands, strict=True)) or "none"


def _spread(places: Array) -> float:
    """How far (N, 2) places extend along their longest direction, around the commonest of them."""
    crowds = KDTree(places).query_ball_point(places, _SAME_PART, return_length=True)
    near = places[np.linalg.norm(places - places[crowds.argmax()], axis=1) <= _SAME_PART]
    near -= near.mean(axis=0)
    along = near @ np.linalg.eigh(near.T @ near)[1][:, -1]
    return float(np.ptp(np.quantile(along, [0.05, 0.95], method="nearest")))


@dataclass
class _Strategy:
    names: list[str] = field(default_factory=list)
    picks: dict[str, list[Array]] = field(default_factory=lambda: defaultdict(list))
    """For each hand's share of each Pick, where it was in the garment's frame."""
    sizes: list[Array] = field(default_factory=list)

    def spreads(self) -> dict[str, float]:
        """Each pick's, on a garment of the mean size."""
        return {
            which: _spread(np.array(places) * np.mean(self.sizes, axis=0) / NOMINAL_SIZE)
            for which, places in self.picks.items()
        }


class Strategies:
    """Keeps a few numbers of each episode."""

    def __init__(self) -> None:
        self._by_order: dict[str, _Strategy] = defaultdict(_Strategy)

    def add(self, name: str, episode: Episode, keys: tuple[KeyAction, ...], usable: bool) -> None:
        strategy = self._by_order[strategy_of(keys)]
        strategy.names.append(name)
        if not usable:
            return
        frame = GarmentFrame.around(episode.observations[0])
        strategy.sizes.append(frame.size)
        for number, key in enumerate((key for key in keys if key.kind == "pick"), 1):
            for arm, step in zip(key.arms, key.steps, strict=True):
                place = frame.to_frame(episode.actions[step, arm, POSITION])[:2]
                strategy.picks[f"pick {number} {ARM_NAMES[arm]}"].append(place)

    def rows(self) -> list[dict[str, object]]:
        """The commonest first."""
        ranked = sorted(self._by_order.items(), key=lambda item: -len(item[1].names))
        return [
            {
                "episodes": len(strategy.names),
                "least_spread": min(
                    (round(s, 3) for s in strategy.spreads().values()), default=None
                ),
                "order": order,
            }
            for order, strategy in ranked
        ]

    def warnings(self) -> Iterator[tuple[str, str, str]]:
        """The episode, kind and text of a warning for each strategy that leaves no retry."""
        total, radius = (
            sum(len(s.names) for s in self._by_order.values()),
            method_named("foldback-paper").exclusion_radius,
        )
        for strategy in self._by_order.values():
            narrow = [f"{k} {s:.3f} m" for k, s in strategy.spreads().items() if s < radius]
            if narrow and len(strategy.names) >= _COMMON * total:
                yield (
                    strategy.names[0],
                    "spread",
                    f"too little spread in its strategy, {len(strategy.names)} of {total} episodes "
                    f"({', '.join(narrow)}): a retry must be {radius} m from a failed pick",
                )
