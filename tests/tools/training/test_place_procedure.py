"""Making the place network: its teacher's table of lays, and a run of two tiny rounds."""

import numpy as np
import pytest

from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.reading import PlacesInfo, load_place_net
from foldback_learn.training import Schedule
from foldback_sim.teaching.hanging import lay_table
from foldback_tools.training.places import episodes
from foldback_tools.training.places.procedure import train_in_rounds


def test_a_towel_is_best_laid_by_neighbouring_corners():
    corners = np.array([[-2, -3], [2, -3], [2, 3], [-2, 3]]) / 10
    table = lay_table(FlatShape(corners))
    first, second, opposite, _ = table.grasps(corners, np.ones(4))[:, 0].astype(int)
    error, length, depth = table.outcomes[first, second]
    assert error < 0.01 and (length, depth) == pytest.approx((0.574, 0.574), abs=0.005)
    assert table.outcomes[first, opposite, 0] > 0.08


def test_training_goes_on_where_it_was_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(episodes, "_CATEGORIES", ("napkin",))
    schedule = Schedule(steps=2, batch=2)
    train_in_rounds(tmp_path, 1, 1, schedule, None, 1)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}
    model = train_in_rounds(tmp_path, 2, 1, schedule, None, 1)
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert len(list((tmp_path / "episodes").iterdir())) == 2
    assert PlacesInfo.read(model).provenance["steps"] == 2
    assert all(each.isfinite().all() for each in load_place_net(model).parameters())
