from dataclasses import replace

import numpy as np

from foldback_core.cell import Cell
from foldback_core.settings import IngestSettings
from foldback_tools.data.recordings import episode_of
from foldback_tools.data.review import flaws_of
from support import made_recordings
from support.lit_tables import BLUE, box, look, table


def test_a_grasp_from_which_nothing_hangs_is_flagged():
    episode = episode_of(made_recordings.recording(), Cell(), IngestSettings())
    assert [flaw.split()[1] for flaw in flaws_of(episode)] == ["left", "right"]
    hanging = np.linspace((0, 0, -0.015), (0, 0, -0.03), 20)
    for step, view in episode.observations.items():
        dense = np.vstack([view.dense, view.state.hands[0, :3] + hanging])
        episode.observations[step] = replace(view, dense=dense)
    assert [flaw.split()[1] for flaw in flaws_of(episode)] == ["right"]


def test_a_garment_that_fills_the_workspace_is_flagged():
    episode = episode_of(made_recordings.recording(), Cell(), IngestSettings())
    episode.observations[0] = look(table((box(0.7, 0, 0.7, 1.2), BLUE, 0.003)))
    assert "fill the workspace" in next(flaws_of(episode))
