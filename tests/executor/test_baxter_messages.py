from pathlib import Path

import pytest

from support.vendor import vendor_file

OURS = Path(__file__).parents[2] / "standins/baxter_core_msgs/msg"
USED = [
    "AssemblyState",
    "CollisionDetectionState",
    "DigitalIOState",
    "EndEffectorCommand",
    "EndEffectorState",
    "EndpointState",
    "JointCommand",
]


def declarations(path):
    lines = [line.partition("#")[0].replace("=", " = ") for line in path.read_text().splitlines()]
    words = [tuple(line.split()) for line in lines if line.strip()]
    return [w for w in words if "=" not in w], {w for w in words if "=" in w}


@pytest.mark.parametrize("name", USED)
def test_fields_and_constants_are_the_vendors(name):
    fields, constants = declarations(OURS / f"{name}.msg")
    vendor_fields, vendor_constants = declarations(vendor_file(f"ros2/msg/{name}.msg"))
    assert fields == vendor_fields
    assert constants <= vendor_constants


def test_every_stand_in_is_compared():
    assert sorted(path.stem for path in OURS.iterdir()) == USED
