"""The named costs, on proposals that are made by hand."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.types import Plan
from foldback_policy.inference import screening
from foldback_policy.inference.costs import Proposal, Setting, cheapest
from support.simulated_views import Bench


@pytest.fixture(scope="module")
def view():
    return Bench(seed=3, rotate=0, size=(0.35, 0.55)).look()


def choose(view, *batches, refused=(), failures=1):
    """Each proposal is a slide from a failed pick in the towel's middle, and a surprise."""
    failed = view.garment_points.mean(axis=0)

    def proposal(slide, surprise):
        picks = np.array([failed + np.array([0, slide, 0]), [np.nan] * 3])
        return Proposal(Plan(np.full((1, 2, 8), slide)), picks, surprise)

    def runnable(plan):
        return "motion refused" if plan.actions.max() in refused else plan

    setting = Setting(view, 0.025, (np.tile(failed[:2], (failures, 1)), np.zeros((0, 2))))
    plan, drawn = cheapest(([proposal(*p) for p in batch] for batch in batches), setting, runnable)
    return plan and plan.actions.max(), plan and plan.costs, drawn


def test_the_cheapest_proposal_is_chosen_and_no_more_are_drawn(view):
    slide, costs, drawn = choose(view, [(0.0, 1), (0.05, 4), (0.03, 3), (0.4, 0)], [(0.04, 0)])
    assert (slide, costs, len(drawn)) == (0.03, {screening.UNLIKELY: 3}, 1)
    outcomes = [each.as_candidate().outcome for each in drawn[0]]
    assert outcomes == ["valid", "valid", "chosen", screening.OFF_CLOTH]


def test_one_that_cannot_be_run_gives_way_to_the_next(view):
    slide, _, (drawn,) = choose(view, [(0.03, 1), (0.05, 4)], refused=[0.03])
    assert (slide, drawn[0].as_candidate().outcome) == (0.05, screening.UNSAFE)


def test_the_failed_place_is_tried_again_rather_than_one_far_from_it(view):
    slide, costs, drawn = choose(view, [(0.16, 3)], [(0.03, 3)], [(0.0, 1)], refused=[0.03])
    assert (slide, len(drawn)) == (0.0, 3)
    assert costs == {screening.TOO_CLOSE: 6, screening.UNLIKELY: 1}


def test_a_place_that_has_failed_twice_gives_way_to_an_unlikely_one(view):
    assert choose(view, [(0.05, 9)], [(0.0, 1)])[0] == 0.0
    assert choose(view, [(0.05, 9)], [(0.0, 1)], failures=2)[0] == 0.05


def test_a_pick_beside_a_thing_gives_way_to_a_less_likely_one(view):
    thing = np.tile(view.garment_points.mean(axis=0) + np.array([0, 0.06, 0]), (20, 1))
    assert choose(replace(view, obstacles=thing), [(0.03, 1), (-0.04, 5)])[0] == -0.04


def test_a_pick_that_an_arm_hides_is_not_taken_to_be_off_the_cloth(view):
    place = view.garment_points.mean(axis=0) + np.array([0, 0.4, 0])
    arm = np.tile((place + view.viewpoint) / 2, (20, 1))
    assert choose(replace(view, robot=arm), [(0.4, 0)])[0] == 0.4


def test_nothing_is_chosen_off_the_cloth(view):
    assert choose(view, [(0.4, 0)], [(-0.5, 0)])[0] is None
