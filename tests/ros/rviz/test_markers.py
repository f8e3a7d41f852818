from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from visualization_msgs.msg import Marker, MarkerArray

from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.settings import Task
from foldback_core.types import Verdict
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.rviz.markers import QOS, TOPIC, MarkerObserver
from support.told_fold import FAILED_PICK, tell, tell_inspected

RVIZ = Path(__file__).parents[3] / "config/foldback.rviz"


def last_picture(probe):
    """What an rviz that starts only now receives."""
    received = []
    probe.create_subscription(MarkerArray, TOPIC, received.append, QOS)
    wait_until(lambda: received, 30, "the markers")
    return received[0].markers


def test_a_late_rviz_gets_the_whole_picture(probe):
    tell([MarkerObserver(probe, Task())])
    clear, *markers = last_picture(probe)
    assert clear.action == Marker.DELETEALL
    named = {marker.ns: marker for marker in markers}
    assert set(named) == {
        *("status", "confidence", "windows", "verdicts", "exclusion"),
        *("cloud/garment", "cloud/other", "cloud/robot", "crops/before", "crops/after"),
        *("plan/verified", "plan/tentative", "plan/editable"),
        *("candidates/chosen", "candidates/valid", "candidates/rejected"),
    }
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    for marker in markers:
        assert marker.header.frame_id == "base"
        assert min(marker.scale.x, marker.scale.z, marker.color.a) > 0
    disc = named["exclusion"]
    assert (disc.pose.position.x, disc.pose.position.y, disc.scale.x) == (*FAILED_PICK, 0.05)
    assert [point.y for point in named["candidates/rejected"].points] == [0.24]
    assert len(named["plan/tentative"].points) == 9
    doubted, *_, sure = named["confidence"].colors
    assert doubted.r > doubted.g and sure.g > sure.r


def test_the_next_fold_reuses_the_publisher_and_clears_the_picture(probe):
    events = []
    tell([MarkerObserver(probe, Task()), events.append])
    publishers = len(list(probe.publishers))
    MarkerObserver(probe, Task())(events[0])
    assert len(list(probe.publishers)) == publishers
    assert [marker.ns for marker in last_picture(probe)] == ["", "status"]


def test_a_verdict_on_empty_crops_is_drawn_at_its_hand(probe):
    events, observer, nothing = [], MarkerObserver(probe, Task()), np.zeros((0, 3))
    tell([events.append])
    kinds = {event.kind: event for event in events}
    observer(kinds["observed"])
    observer(replace(kinds["judged"], verdicts=(Verdict(1, 0.0, False, nothing, nothing),)))
    (at,) = [marker.pose.position for marker in last_picture(probe) if marker.ns == "verdicts"]
    hand = kinds["observed"].observation.state.hands[1, :3]
    assert np.linalg.norm(hand - (at.x, at.y, at.z)) < 0.1


@pytest.mark.parametrize(
    ("display", "topic", "durability"),
    [("Fold", f"/foldback/{TOPIC}", "Transient Local"), ("Camera", CLOUD_TOPIC, "Volatile")],
)
def test_the_rviz_configuration_listens_where_we_publish(display, topic, durability):
    manager = yaml.safe_load(RVIZ.read_text())["Visualization Manager"]
    listening = {each["Name"]: each for each in manager["Displays"]}[display]["Topic"]
    assert (listening["Value"], listening["Durability Policy"]) == (topic, durability)
    assert manager["Global Options"]["Fixed Frame"] == "base"


def test_landmarks_creases_and_the_expected_outline_are_shown(probe):
    tell_inspected([MarkerObserver(probe, Task())], neat=False)
    named = {marker.ns: marker for marker in last_picture(probe)}
    assert len(named["landmarks"].points) == 4 and "preparation" not in named
    assert sorted((p.x, p.y) for p in named["creases"].points) == [(0.68, -0.27), (0.68, 0.27)]
    assert max(point.x for point in named["expected"].points) == 0.68
    assert named["expected"].color.r > named["expected"].color.g
