"""Which readings of a force sensor count as no force."""

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_executor.executor import ArmExecutor
from foldback_executor.tare import Tare
from support.lagging_arms import LaggingArms, pick

CELL = Cell()
HOME = CELL.model.home
UNLOADED = np.array([[3.0, -4.0, 29.0], [-45.0, 0.0, 10.0]])
PUSH = np.array([0.0, 0.0, -41.0])


def joints_after(actions):
    return ArmExecutor(LaggingArms(), CELL).execute(actions).joints


@pytest.mark.parametrize("joints", [HOME, HOME + 0.1])
def test_only_the_change_from_the_unloaded_reading_counts(joints):
    (tare := Tare()).renew(UNLOADED, joints, CELL)
    assert tare.newtons(UNLOADED) == pytest.approx([0, 0])
    assert tare.newtons(UNLOADED + PUSH) == pytest.approx([41, 41])


def test_drift_is_tared_at_home_and_a_load_elsewhere_is_not():
    (tare := Tare()).renew(UNLOADED, HOME, CELL)
    tare.renew(UNLOADED + PUSH, joints_after(pick()[:6]), CELL)
    assert tare.newtons(UNLOADED + PUSH) == pytest.approx([41, 41])
    tare.renew(UNLOADED + 5, HOME, CELL)
    assert tare.newtons(UNLOADED + 5) == pytest.approx([0, 0])


def test_a_hand_on_the_table_is_not_tared():
    (tare := Tare()).renew(np.stack([PUSH, PUSH]), joints_after(pick()[:12]), CELL)
    assert tare.newtons(np.stack([PUSH, PUSH])) == pytest.approx([41, 41])


def test_a_great_or_broken_reading_is_never_tared():
    readings = np.array([[0, 0, 120.0], [np.nan, 0, 0]])
    (tare := Tare()).renew(readings, HOME, CELL)
    assert not (tare.newtons(readings) <= 100).any()
    assert tare.newtons(np.zeros((2, 3))) == pytest.approx([0, 0])
