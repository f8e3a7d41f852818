"""Values survive conversion and the wire."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from foldback_msgs import msg
from foldback_msgs.action import Fold
from rclpy.serialization import deserialize_message, serialize_message

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Event, Outcome
from foldback_core.settings import Task, method_named
from foldback_core.types import (
    Candidate,
    Failure,
    KeyAction,
    Observation,
    Photo,
    Plan,
    RobotState,
    Verdict,
)
from foldback_ros.messages import conversions

rng = np.random.default_rng(0)


def cloud(count):
    return rng.normal(size=(count, 3)).astype(np.float32)


STATE = RobotState(1766683000.25, rng.normal(size=(2, 7)), rng.normal(size=(2, 8)))
SEEN = Observation(
    12.5, STATE, cloud(64), rng.random(64) < 0.5, rng.random(3), cloud(900), cloud(0), rng.random(3)
)
PICK = KeyAction("pick", (0, 1), (9, 10), 5, 14)
PLAN = Plan(
    rng.normal(size=(24, 2, 8)),
    8,
    4,
    rng.integers(1024, size=(2, 6)),
    rng.random((2, 6)),
    rng.random(5),
)
VERDICT = Verdict(1, 0.25, False, cloud(7), cloud(9))
BARE_VERDICT = replace(VERDICT, before=cloud(0), after=cloud(0))


def assert_same(found, expected):
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    else:
        assert found == expected


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("state", STATE),
        ("observation", SEEN),
        ("observation", replace(SEEN, foreign=SEEN.garment & (np.arange(64) < 9))),
        ("observation", replace(SEEN, image=rng.integers(256, size=(4, 6, 3), dtype=np.uint8))),
        ("observation", replace(SEEN, dense=cloud(1280 * 720)[::-1])),
        ("plan", PLAN),
        ("plan", Plan(PLAN.actions)),
        ("key_action", PICK),
        ("verdict", VERDICT),
        ("failure", Failure(PICK, (1,), (np.zeros((0, 2)), rng.random((2, 2))))),
        ("candidate", Candidate(np.array([[np.nan] * 3, [0.6, 0.1, -0.1]]), -np.inf, "too near")),
        (
            "event",
            Event("judged", 3.5, "péché", 1, 2, 1, key_action=PICK, verdicts=(BARE_VERDICT,)),
        ),
        ("event", Event("finished", 0.0, "stopped", 0, 0, 0, code=ErrorCode.ESTOP)),
        ("outcome", Outcome(ErrorCode.CUFF, "a cuff", 1, 2, 3)),
    ],
)
def test_a_value_survives_the_wire(kind, value):
    message = getattr(conversions, f"{kind}_to_msg")(value)
    received = deserialize_message(serialize_message(message), type(message))
    assert_same(getattr(conversions, f"{kind}_from_msg")(received), value)


def test_a_task_survives_as_json():
    task = Task(method=method_named("mgp-long", {"period": 7}), seed=2**62)
    assert conversions.settings_from_json(Task, task.model_dump_json()) == task


@pytest.mark.parametrize("text", ["", "[]", '{"seed": -1}'])
def test_bad_settings_are_refused(text):
    with pytest.raises(FoldBackError, match="Task"):
        conversions.settings_from_json(Task, text)


def test_a_ragged_plan_is_refused_with_its_count():
    with pytest.raises(FoldBackError, match="17 numbers"):
        conversions.plan_from_msg(msg.Plan(actions=[0.0] * 17))


def test_the_action_names_exactly_the_error_codes_of_core():
    constants = {name: getattr(Fold.Result, name) for name in vars(Fold.Result) if name.isupper()}
    constants.pop("SLOT_TYPES")
    named = {name: value for name, value in constants.items() if not name.startswith("_")}
    assert named == {code.name: code.value for code in ErrorCode}


def test_a_photo_crosses_and_so_does_the_lack_of_one():
    def crossed(photo):
        wire = serialize_message(conversions.photo_to_msg(photo))
        return conversions.photo_from_msg(deserialize_message(wire, msg.Photo))

    photo = Photo(rng.integers(256, size=(8, 10, 3), dtype=np.uint8)[::2, ::2], rng.random((3, 4)))
    assert_same(crossed(photo), photo)
    assert crossed(None) is None
