"""What kind of stage a crease makes, given the layers that lie beyond it."""

import numpy as np
import pytest

from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.routes.goals import StageGoal
from foldback_garments.routes.grips import inner_ring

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


@pytest.mark.parametrize(
    ("earlier", "width"),
    [
        ([], 0.4),
        ([stage((0, 0), (1, 0))], 0.2),
        ([stage((0.1, 0), (1, 0)), stage((-0.1, 0), (-1, 0))], 0.156),
        ([stage((0.1, 0), (1, 0)), np.array([0.3, 0]), stage((-0.1, 0), (-1, 0))], 0.156),
    ],
    ids=["flat", "halved", "both sides to the middle", "with a drag between"],
)
def test_hands_keep_off_the_creases_of_narrow_sides(earlier, width):
    goal = StageGoal.first(TOWEL)
    for each in [*earlier, stage((0, 0), (0, 1))]:
        goal = goal.then(each)
    left, _, right, _ = inner_ring(goal.cores[0], 0.01).bounds
    assert right - left == pytest.approx(width - 0.02)
