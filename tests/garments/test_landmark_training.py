"""Training the landmark net: what it learns from, and that a killed run ends as a whole one."""

import numpy as np
import pytest
import torch

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_garments.cuts import draw_outline
from foldback_garments.outline_file import write_outline
from foldback_garments.recognition.model_files import (
    SHIPPED,
    LandmarkInfo,
    LandmarkRecipe,
    load_net,
)
from foldback_garments.recognition.network import LandmarkNet
from foldback_garments.recognition.training import procedure
from foldback_garments.recognition.training.examples import make_examples
from foldback_garments.recognition.training.objective import losses
from foldback_garments.recognition.training.real_outlines import read_outlines
from foldback_learn import training

TINY = LandmarkRecipe(width=8, examples=4, steps=3, batch=2)


@pytest.fixture(scope="module")
def examples():
    return make_examples(12, [], seed=1)


def test_files_whose_number_is_a_multiple_of_three_are_held_out(tmp_path):
    names = {"towel-000": 0.5, "towel-001": 0.6, "towel-012": 0.7, "mine": 0.8}
    for name, length in names.items():
        outline = draw_outline("towel", np.random.default_rng(0), (0.3, length))
        write_outline(tmp_path / f"{name}.json", outline)
    (tmp_path / "._mine.json").write_bytes(b"\0")
    for held_out, lengths in ((True, [0.5, 0.7]), (False, [0.8, 0.6])):
        assert [each.size[1] for each in read_outlines(tmp_path, held_out)] == pytest.approx(
            lengths
        )
    with pytest.raises(FoldBackError, match="not a folder of outline files"):
        read_outlines(tmp_path / "absent", False)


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
    for _ in range(2):
        procedure.train_landmarks(tmp_path / "killed", recipe=TINY)
    whole, killed = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("whole", "killed")
    )
    assert whole == killed and len(whole) == 2


def test_the_shipped_net_is_the_default_recipes_and_fits_fresh_examples(examples):
    assert LandmarkInfo.read(SHIPPED).recipe == LandmarkRecipe()
    with torch.no_grad():
        shipped, untrained = (
            sum(losses(net, examples, 24, np.random.default_rng(0)).values())
            for net in (load_net(), LandmarkNet(8))
        )
    assert shipped < 0.3 * untrained


def test_votes_turn_with_the_garment(examples):
    edge, turn = torch.view_as_complex(torch.tensor(examples.edge)), np.exp(2j)
    rest = torch.tensor(examples.heights), torch.tensor(examples.summary)
    net = LandmarkNet(8).requires_grad_(False)
    first, second = net(edge, *rest), net(edge * turn + 0.3, *rest)
    assert (first.votes * turn + 0.3 - second.votes).abs().max() < 1e-3
    assert torch.allclose(first.category, second.category, atol=1e-3)


def test_a_folder_without_a_model_is_a_bad_model(tmp_path):
    with pytest.raises(FoldBackError, match=r"landmarks\.json") as caught:
        load_net(tmp_path)
    assert caught.value.code == ErrorCode.BAD_MODEL
