import numpy as np
import pytest
import shapely
from PIL import Image

from foldback_camera.cropping import to_base
from foldback_core.cell import TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_garments.categories import FOLDING_AREA
from foldback_sim.cell.scenery.parts import Kind
from foldback_sim.cell.scenery.table import draw_table
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene


def photographed(**scene):
    world = World(Scene(**scene))
    cloud, truth = world.photograph(world.frames[0])
    return to_base(cloud, world.cell), truth


@pytest.fixture
def photos(tmp_path):
    """A red garment on a green floor."""
    mask = np.zeros((200, 150), bool)
    mask[50:150, 40:110] = True
    Image.fromarray(np.where(mask[..., None], (200, 20, 20), (20, 200, 20)).astype("u1")).save(
        tmp_path / "a.jpg"
    )
    Image.fromarray(mask).save(tmp_path / "a.mask.png")
    return tmp_path


def test_tables_differ_and_each_holds_the_folding_area():
    tables = [draw_table(Scene(seed=seed)) for seed in range(12)]
    assert all(shapely.box(*table.low, *table.high).contains(FOLDING_AREA) for table in tables)
    assert np.ptp([table.high[0] for table in tables]) > 0.15
    assert 0 < sum(table.image.shape[0] == 1 for table in tables) < len(tables)


def test_only_blended_depth_puts_points_in_the_air_beside_the_arms():
    def in_the_air(depth):
        cloud, truth = photographed(depth=depth)
        return np.sum((truth.kinds == Kind.TABLE) & (cloud.points[..., 2] > TABLE_Z + 0.04))

    assert in_the_air("sharp") == 0 and in_the_air("blended") > 30


def test_patchy_depth_loses_most_of_the_arms():
    def lost(depth):
        cloud, truth = photographed(depth=depth)
        return np.isnan(cloud.points[truth.kinds == Kind.ROBOT, 2]).mean()

    assert lost("sharp") < 0.3 and lost("patchy") > 0.5


def test_a_photograph_gives_the_table_its_surface_and_the_garment_its_print(photos):
    _, truth = photographed(photos=str(photos))
    assert (truth.colors[truth.kinds == Kind.TABLE].argmax(axis=1) == 1).all()
    assert (truth.colors[truth.kinds == Kind.CLOTH].argmax(axis=1) == 0).all()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "a.mask.png").unlink(), "has no mask a.mask.png"),
        (lambda folder: (folder / "a.jpg").unlink(), "is not a folder of photographs"),
        (lambda folder: (folder / "a.jpg").write_text("no"), "cannot read the picture"),
        (lambda folder: Image.new("1", (9, 9)).save(folder / "a.mask.png"), "and its mask"),
        (lambda folder: Image.new("1", (150, 200)).save(folder / "a.mask.png"), "no garment"),
    ],
)
def test_a_bad_photograph_is_refused_by_name(photos, spoil, cause):
    spoil(photos)
    with pytest.raises(FoldBackError, match=cause):
        photographed(photos=str(photos))


@pytest.mark.parametrize("scene", [{"clutter": 3}, {"visitor": "before"}])
def test_things_and_visitors_show_only_when_they_are_asked_for(scene):
    assert (photographed(**scene)[1].kinds == Kind.THING).sum() > 100
    assert not (photographed()[1].kinds == Kind.THING).any()
