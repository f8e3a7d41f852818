from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.settings import KeyActionSettings
from foldback_core.types import KeyAction
from support.hand_made_plans import carry, standing_still, two_stages


def keys(actions):
    return find_key_actions(actions, KeyActionSettings())


def test_a_window_runs_from_four_steps_before_to_three_after():
    assert keys(two_stages()) == (
        KeyAction("pick", (0, 1), (8, 8), 4, 12),
        KeyAction("place", (0, 1), (20, 20), 16, 24),
        KeyAction("pick", (0,), (32,), 28, 36),
        KeyAction("place", (0,), (44,), 40, 48),
    )
    assert stages_of(keys(two_stages())) == (range(0, 2), range(2, 4))


def test_a_second_hand_joins_the_pick_however_long_the_first_waits():
    actions = carry(carry(standing_still(80), 1, 10, 50, 70), 0, 45, 50, 70)
    assert keys(actions)[0] == KeyAction("pick", (0, 1), (45, 10), 6, 51)


def test_a_pick_after_the_first_hand_has_lifted_is_its_own_key_action():
    found = keys(carry(carry(standing_still(60), 0, 10, 14, 50), 1, 30, 34, 50))
    assert [(key.kind, key.arms) for key in found] == [
        ("pick", (0,)),
        ("pick", (1,)),
        ("place", (0, 1)),
    ]
    assert stages_of(found) == (range(0, 3),)
