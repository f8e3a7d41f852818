"""What kind of stage a crease makes, given the layers that lie beyond it."""

import numpy as np
import pytest

from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.routes.goals import StageGoal

TOWEL = np.array([(-0.2, -0.4), (0.2, -0.4), (0.2, 0.4), (-0.2, 0.4)])


def stage(point, outward):
    return Stage((Crease(np.array(point, float), np.array(outward, float)),))


@pytest.mark.parametrize(
    ("earlier", "layers", "kind"),
    [
        ([], 1, "first-half"),
        ([stage((0.15, 0), (1, 0))], 1, "first-half"),
        ([stage((0, 0), (1, 0))], 2, "second-half"),
        ([stage((0.1, 0), (1, 0)), stage((-0.1, 0), (-1, 0))], 2, "second-half"),
    ],
    ids=["flat", "a narrow hem", "halved", "both sides to the middle"],
)
def test_a_flap_counts_the_layers_that_cover_it(earlier, layers, kind):
    goal = StageGoal.first(TOWEL)
    for each in [*earlier, stage((0, 0), (0, 1))]:
        goal = goal.then(each)
    assert (goal.flap_layers, goal.kind) == (layers, kind)
