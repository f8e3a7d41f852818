from unittest.mock import Mock

import numpy as np
import pytest

from foldback_camera.ingest import ingest
from foldback_camera.segmentation.known_colors import favouring_cloth
from foldback_camera.segmentation.masks import parts_of
from foldback_camera.segmentation.network import CLOTH, OTHER
from foldback_camera.segmentation.table_view import table_view
from foldback_core.cell import Cell
from foldback_core.progress import Progress
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.run import Run
from foldback_core.settings import IngestSettings, Method
from foldback_core.types import RobotState
from foldback_policy.planner import LearnedPlanner
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import roles_in
from support.lit_tables import BLACK, BLUE, TOWEL, box, look, table

AT_HOME = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
RED = (0.75, 0.15, 0.1)
ON_THE_TOWEL, FAR_OFF = box(0.62, 0.1, 0.07, 0.15), box(1.0, 0.1, 0.07, 0.15)


@pytest.fixture(scope="module")
def known():
    """Of a blue towel with a red print."""
    return look(table((TOWEL, BLUE, 0.004), (box(0.7, -0.1, 0.1, 0.1), RED, 0))).garment_colors


@pytest.mark.parametrize(
    ("where", "color", "height", "lead", "expected"),
    [
        pytest.param(ON_THE_TOWEL, RED, 0.01, 3, CLOTH, id="its print"),
        pytest.param(ON_THE_TOWEL, np.multiply(RED, 0.7), 0.01, 3, CLOTH, id="its print in shade"),
        pytest.param(ON_THE_TOWEL, (0.9, 0.9, 0.1), 0.01, 3, OTHER, id="another colour"),
        pytest.param(ON_THE_TOWEL, RED, 0.09, 3, OTHER, id="as tall as a mug"),
        pytest.param(ON_THE_TOWEL, RED, 0.01, 10, OTHER, id="plain to see"),
        pytest.param(FAR_OFF, RED, 0.01, 3, OTHER, id="apart from the cloth"),
    ],
)
def test_a_doubtful_thing_in_the_garments_colours_is_cloth(
    known, where, color, height, lead, expected
):
    cloud = table((TOWEL, BLUE, 0.004), (where, color, height))
    view = table_view(cloud, Cell(), IngestSettings(), AT_HOME)
    patch, cloth = (np.abs(view.colors / 255 - each).max(axis=2) < 0.06 for each in (color, BLUE))
    logits = np.stack([np.full(patch.shape, -0.5), cloth - 1.0 + patch, (lead + 5.0) * patch - 5])
    after = favouring_cloth(view, logits, parts_of(patch), cloth, known).argmax(axis=0)
    assert patch.sum() > 100 and np.median(after[patch]) == expected
    assert np.array_equal(after[~patch], logits.argmax(axis=0)[~patch])


def test_a_phone_is_still_found_on_a_garment_whose_colours_are_known(known):
    cloud = table((TOWEL, BLUE, 0.004), (ON_THE_TOWEL, BLACK, 0.008))
    assert ingest(cloud, Cell(), IngestSettings(garment_colors=known), AT_HOME).foreign.any()


def test_a_run_tells_the_camera_the_colours_of_its_first_steady_view():
    world = World(scene := Scene(garment="towel"))
    camera, planner, _, executor, *_ = roles_in(world, None, LearnedPlanner)
    task, spy = scene.task(Method()), Mock(wraps=camera)
    run = Run(task, spy, planner, executor, Progress(task.method.windows, ()))
    colors = run.observe_steadily().garment_colors
    run.look_again()
    run.observe()
    first, *_, last = (call.args[0].garment_colors for call in spy.observe.call_args_list)
    assert first == () and last == colors != ()


def test_settings_without_colours_are_stored_as_they_were():
    assert "garment_colors" not in IngestSettings().model_dump()
