"""The landmark net's views of the simulated cell, and that a killed run ends as a whole one."""

import numpy as np
import pytest
import shapely

from foldback_garments.recognition.model_files import LandmarkRecipe
from foldback_garments.recognition.training.objective import losses
from foldback_learn import training
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_tools.training.landmarks import procedure
from foldback_tools.training.landmarks.cell_views import cell_examples
from foldback_tools.training.landmarks.cloth_states import folding, true_state

TINY = LandmarkRecipe(width=8, examples=4, scenes=1, steps=3, batch=2)
FLAT_NAPKIN = 500_001


@pytest.mark.parametrize(
    ("start", "state"), [("flat", "flat"), ("wrinkled", "folded"), ("crumpled", "crumpled")]
)
def test_each_start_has_its_true_state(start, state):
    garment = draw_garment(Scene(garment="napkin", size=(0.35, 0.35), start=start, seed=2))
    assert true_state(garment, Cloth(garment), in_stages=False) == state


def test_a_finished_fold_is_no_heap_though_it_covers_as_little():
    garment = draw_garment(Scene(garment="napkin", size=(0.3, 0.3)))
    cloth = Cloth(garment)
    assert [true_state(garment, cloth, True) for _ in folding(garment, cloth)] == ["folded"] * 2
    assert cloth.cover < 0.4


def test_both_cameras_give_examples_whose_corners_lie_on_the_seen_edge():
    rows = list(cell_examples(FLAT_NAPKIN, None))
    assert len(rows) == 4
    for row in rows:
        corners = shapely.points(row.landmarks[row.channels >= 0])
        assert len(corners) == 4
        assert np.max(shapely.distance(shapely.LinearRing(row.edge[0]), corners)) < 0.02


def test_a_killed_run_ends_with_the_weights_of_a_whole_one(tmp_path, monkeypatch):
    procedure.train_landmarks(tmp_path / "whole", recipe=TINY)
    budget = [2]

    def counted(*arguments):
        if not budget[0]:
            raise KeyboardInterrupt
        budget[0] -= 1
        return losses(*arguments)

    monkeypatch.setattr(training, "_SAVE_SECONDS", -1)
    monkeypatch.setattr(procedure, "losses", counted)
    with pytest.raises(KeyboardInterrupt):
        procedure.train_landmarks(tmp_path / "killed", recipe=TINY)
    budget[0] = 1
    monkeypatch.delattr(procedure, "cell_examples")  # Its examples were saved.
    for _ in range(2):
        procedure.train_landmarks(tmp_path / "killed", recipe=TINY)
    whole, killed = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("whole", "killed")
    )
    assert whole == killed and len(whole) == 2
