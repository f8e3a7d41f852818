"""A trained policy: it admits a garment, and offers the ways in which it can fold it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field
from torch import nn

from foldback_core.settings import Task
from foldback_core.types import Hands, Observation
from foldback_garments.categories import CATEGORIES
from foldback_garments.folds.asking import recipe_for
from foldback_garments.folds.recipe import Recipe
from foldback_garments.folds.strategies import require_suited, strategies_of
from foldback_garments.recognition import recognise
from foldback_garments.routes.choice import easiest_first, out_of_reach
from foldback_garments.routes.goals import StageGoal
from foldback_garments.routes.router import planned_strategies
from foldback_policy.manifests import StagedInfo
from foldback_policy.network.admission import require_foldable
from foldback_policy.network.conditioned import Conditioned, read_stages
from foldback_policy.network.familiarity import ShapeDescriptor
from foldback_policy.network.fold_frame import FoldFrame, Lying
from foldback_policy.network.frame import GarmentFrame, garment_xy
from foldback_policy.network.inputs import stage_input
from foldback_policy.network.net import Architecture, PolicyNet

_REACHABLE_LOGITS = (0.0, -np.inf)
"""First come the ways that are likely to be in reach. Arms differ, so the rest follow."""
_WAYS_AT_EACH = 3
MOST_OVERSHOOT = 0.06  # m
_Overshoot = Annotated[float, Field(ge=-MOST_OVERSHOOT, le=MOST_OVERSHOOT)]


def category_of(garment: str) -> str:
    """A garment of a lab's own is folded by its outline."""
    return garment if garment in CATEGORIES else "other"


class PolicyInfo(StagedInfo):
    VERSION = 4

    version: Literal[4] = 4
    taught: dict[str, Recipe] = Field({}, description="Each fold that demonstrations showed")
    overshoots: tuple[_Overshoot, _Overshoot] = Field(
        (0.0, 0.0), description="How much too far each hand would lay a flap in one cell, m"
    )
    architecture: Architecture


class Policy(nn.Module):
    """A `Backbone`."""

    INFO = PolicyInfo
    FRAME: ClassVar[type[GarmentFrame]] = FoldFrame
    STREAMS: ClassVar[int] = 2
    HAS_IDLE_TOKEN: ClassVar[bool] = True
    sees_held_cloth = False

    def __init__(self, info: PolicyInfo) -> None:
        super().__init__()
        self.info = info
        self.net = PolicyNet(info.architecture)

    def require_fold(self, task: Task) -> None:
        require_suited(recipe_for(task), category_of(task.garment))

    def frames(self, observation: Observation, task: Task) -> Iterator[FoldFrame]:
        garment = self._admit(observation, task.garment)
        if (taught := self.info.taught.get(task.garment)) and not (task.fold or task.fit):
            strategies = strategies_of(garment.shape, taught)
        else:
            strategies = planned_strategies(garment.shape, task)
        offered = set()
        for least in _REACHABLE_LOGITS:
            ways = easiest_first(garment, strategies, partial(self._if_reachable, garment, least))
            for _, (_, goals) in zip(range(_WAYS_AT_EACH), ways, strict=False):
                frame = FoldFrame.of(garment, goals, observation.table)
                if frame.stages.tobytes() not in offered:
                    offered.add(frame.stages.tobytes())
                    yield replace(frame, overshoots=self.info.overshoots)
        if not offered:
            raise out_of_reach(garment)

    def _admit(self, observation: Observation, garment: str) -> Lying:
        garment_xy(observation)
        found = recognise(observation, category_of(garment))
        if familiar := self.info.familiar.get(garment):
            box = GarmentFrame.around(observation)
            familiar.require(ShapeDescriptor.of(observation, box), garment)
        else:
            require_foldable(observation, found, self.info.sizes)
        return Lying.simplified(found.outline, found.centre, found.yaw)

    def _if_reachable(
        self, garment: Lying, least: float, goal: StageGoal, _: StageGoal | None
    ) -> StageGoal | None:
        if shown := stage_input(goal, garment.shape.family, *garment.centre, garment.yaw):
            return (
                goal if self.net.reachable(read_stages(self.net, [shown]).summary) > least else None
            )
        return None

    def conditioned(
        self, frame: GarmentFrame, observation: Observation, hands: Hands, prefix: int
    ) -> Conditioned:
        assert isinstance(frame, FoldFrame)
        return Conditioned(self.net, frame, observation, hands, prefix)
