import json

from foldback_sim.cell.world import World
from foldback_sim.scene import Scene


def test_an_outline_with_a_narrow_waist_can_be_simulated(tmp_path):
    half = [(0.15, 0.3), (0.15, 0.05), (0.012, 0.03), (0.012, -0.03), (0.15, -0.05), (0.15, -0.3)]
    outline = [*half, *((-x, -y) for x, y in half)]
    (file := tmp_path / "bow.json").write_text(
        json.dumps({"category": "other", "outline": outline})
    )
    assert World(Scene(garment="other", outline=str(file))).cloth.cover > 0.9
