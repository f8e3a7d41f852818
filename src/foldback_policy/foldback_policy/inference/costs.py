"""The one list of named costs that ranks every first plan and every retry.

A cost of 1 is about as bad as a pick that the policy finds e times less likely.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.errors import FoldBackError
from foldback_core.remedies.sight import off_cloth, require_room
from foldback_core.types import Array, Candidate, Observation, Plan
from foldback_garments.recognition.alignment import in_view
from foldback_policy.inference import screening

_REJECTED = 1000.0
_GOOD_ENOUGH = 4.5
_NEAR_FAILURE = (240.0, 180.0)  # for each metre of the exclusion radius: at its middle and its rim
_FREE_RETRY = 0.01  # m beyond the exclusion radius, within which a retry costs nothing more
_STRAY_UNIT = 0.02  # m that cost 1 beyond that: the cloth outside the hand is left behind
_NEAR_OBSTACLE = 20.0
_FIRST_SLACK = 0.55  # of a pick's usual reach to the cloth, while that lies flat and in full view


@dataclass(frozen=True, eq=False)
class Setting:
    """What the costs know, beside a proposal."""

    view: Observation
    exclusion_radius: float
    failed: tuple[Array, ...] = ()
    """For a retry, each arm's (K, 2) failed picks."""


@dataclass(eq=False)
class Proposal:
    plan: Plan
    picks: Array
    """(2, 3) the next picks. An arm that makes none has NaN, as both do if the plan is unsound."""
    surprise: float
    """The mean of minus the log-probabilities of the picks that were drawn."""
    costs: dict[str, float] = field(default_factory=dict)
    outcome: str = screening.VALID
    """Or `CHOSEN`, or why it was rejected."""

    @property
    def total(self) -> float:
        return sum(self.costs.values())

    def as_candidate(self) -> Candidate:
        known = self.outcome in (*screening.REASONS, screening.VALID, screening.CHOSEN)
        outcome = self.outcome if known else screening.UNSAFE
        return Candidate(self.picks, float(np.exp(-self.total)), outcome, self.costs)


def _gaps(proposal: Proposal, setting: Setting) -> list[Array]:
    """For each arm that picks again, the distances to its failed picks."""
    pairs = zip(proposal.picks[:, :2], setting.failed, strict=False)
    return [np.linalg.norm(own - pick, axis=1) for pick, own in pairs if np.isfinite(pick).all()]


def _out_of_order(proposal: Proposal, _: Setting) -> float:
    return _REJECTED * bool(np.isnan(proposal.picks).all())


def _off_the_cloth(proposal: Proposal, setting: Setting) -> float:
    """Nothing is held against a pick that an arm hides."""
    slack = 1.0 if setting.failed or proposal.plan.cursor else _FIRST_SLACK
    picks = proposal.picks[~np.isnan(proposal.picks[:, 0]), None]
    missing = (pick for pick in picks if off_cloth(pick, setting.view, slack))
    return _REJECTED * any(in_view(pick[:, :2], setting.view)[0] for pick in missing)


def _nearness(gaps: Array, radius: float) -> Array:
    """The cost of (..., K) distances to failed picks.

    It is no bar, since most grasps fail by chance, and a narrow flap has no other place. Each
    failure counts, so a place that has failed twice gives way to any other.
    """
    return (radius * np.interp(gaps, (0, radius), _NEAR_FAILURE) * (gaps < radius)).sum(axis=-1)


def _straying(gaps: Array, radius: float) -> Array:
    return np.maximum(gaps[..., -1] - radius - _FREE_RETRY, 0) / _STRAY_UNIT


def _near_a_failure(proposal: Proposal, setting: Setting) -> float:
    return sum(float(_nearness(own, setting.exclusion_radius)) for own in _gaps(proposal, setting))


def _far_from_the_failure(proposal: Proposal, setting: Setting) -> float:
    return sum(float(_straying(own, setting.exclusion_radius)) for own in _gaps(proposal, setting))


def retry_costs(places: Array, arm: int, setting: Setting) -> Array:
    """(N,) what its failures add to the cost of this arm's retry at each of (N, 2) places."""
    gaps, radius = cdist(places, setting.failed[arm]), setting.exclusion_radius
    return _nearness(gaps, radius) + _straying(gaps, radius)


def _near_an_obstacle(proposal: Proposal, setting: Setting) -> float:
    """It is no bar, since the last look before the Pick refuses it by name."""
    try:
        require_room(setting.view, proposal.picks[~np.isnan(proposal.picks[:, 0])])
    except FoldBackError:
        return _NEAR_OBSTACLE
    return 0.0


COSTS: dict[str, Callable[[Proposal, Setting], float]] = {
    screening.OUT_OF_ORDER: _out_of_order,
    screening.OFF_CLOTH: _off_the_cloth,
    screening.TOO_CLOSE: _near_a_failure,
    screening.TOO_FAR: _far_from_the_failure,
    screening.NEAR_OBSTACLE: _near_an_obstacle,
    screening.UNLIKELY: lambda proposal, _: proposal.surprise,
}
"""The last cost, `screening.UNSAFE`, takes longest, so it is found only for the cheapest."""


def _first_runnable(
    proposals: list[Proposal], runnable: Callable[[Plan], Plan | str]
) -> Plan | None:
    for each in sorted(proposals, key=lambda each: each.total):
        if each.outcome != screening.VALID:
            continue
        if isinstance(found := runnable(each.plan), Plan):
            each.outcome = screening.CHOSEN
            return replace(found, costs=each.costs)
        each.outcome, each.costs[screening.UNSAFE] = found, _REJECTED
    return None


def cheapest(
    batches: Iterable[list[Proposal]], setting: Setting, runnable: Callable[[Plan], Plan | str]
) -> tuple[Plan | None, list[list[Proposal]]]:
    """The cheapest plan that can be run, and the batches that were drawn to find it.

    No more are drawn once one has a plan that is good enough.
    """
    drawn = []
    for batch in batches:
        drawn.append(batch)
        for each in batch:
            costs = {name: float(cost(each, setting)) for name, cost in COSTS.items()}
            each.costs = {name: round(cost, 3) for name, cost in costs.items() if cost}
            each.outcome = next((n for n, cost in costs.items() if cost >= _REJECTED), each.outcome)
        if plan := _first_runnable([p for p in batch if p.total < _GOOD_ENOUGH], runnable):
            return plan, drawn
    return _first_runnable([each for batch in drawn for each in batch], runnable), drawn
