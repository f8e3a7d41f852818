import pytest

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.settings import Method
from foldback_sim.scene import Scene


@pytest.mark.parametrize(
    ("settings", "values", "words"),
    [
        (Scene, {"size": ["0.7", "1.4"]}, "second value of size is 1.4, and must be at most 1.3"),
        (Scene, {"size": ["0.7"]}, "the second value of size is missing"),
        (Scene, {"bending": 15}, "bending is 15, and must be at most 0.05 (The bending length, m)"),
        (Scene, {"slip": "all"}, "slip is all, and must be 'none', 'one' or 'two'"),
        (Method, {"strategy": "thirds"}, "there is no setting strategy (there are name, policy,"),
        (Method, {"windows": {"befor": 2}}, "no setting windows.befor (did you mean before?)"),
        (Method, {"windows": "3"}, "windows is 3, and must be a group of settings"),
        (Method, {"retries": "1.5"}, "retries is 1.5, and must be a whole number"),
        (Method, {"retries": ""}, "retries is empty, and must be a whole number"),
        (Method, {"recovery": "maybe"}, "recovery is maybe, and must be true or false"),
        (Method, {"policy": "dp3"}, "settings: the policy dp3 needs the schedule chunks"),
        (Cell, {"floor_z": "0.1"}, "floor_z is 0.1, and must be a list"),
        (Cell, {"floor_z": [0, 0, 0]}, "must be a list of at most 2 values"),
        (Cell, {"limits": dict.fromkeys("abcdef")}, "; and 2 more"),
    ],
)
def test_a_bad_setting_is_explained_in_its_users_terms(settings, values, words):
    with pytest.raises(FoldBackError) as refusal:
        settings.parse(values)
    assert words in refusal.value.message
