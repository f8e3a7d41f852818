"""ROS 1 and ROS 2 bags of a cell's robot and camera. A bag is one demonstration.

The arms' angles come from the `joint_states_topic` of the cell's robot, merged by name, and the
hands follow by forward kinematics. The grippers are the finger joints on that topic, or else, for
Baxter, `position` on `/robot/end_effector/{left,right}_gripper/state`.

The clouds come from the ZED wrapper's topic, or else from the only `PointCloud2` topic, in a known
frame. Without one, they come from a topic with `depth` in its name, a colour topic in the same
frame, and their `camera_info`. Images may be raw or compressed, but not as RVL.

Messages are spaced by their stamps, so a stall in recording does not bend the motion. The quickest
arrival sets each sender's clock against the recorder's, and a camera whose stamps are up to 1 s
before that keeps them. Messages with no stamps go by their arrival. Over 0.5 s without an angle
gets a note. A bag need not be tidy:

- Split files, such as `fold_0.mcap` and `fold_1.mcap`, are joined if their numbers are consecutive
  and their times meet within 1 s. Other numbered files are separate demonstrations.
- `metadata.yaml` may be missing or stale, unless the messages are compressed one by one.
- A topic whose definition is `unknown` is skipped.
- An MCAP file whose recorder was killed is read to its last whole chunk, from a temporary copy.
- Messages at time 0, from before the recorder heard `/clock`, are left out.
- A `.bag.active` file, or a bag with no index, a leftover `-wal` file or other damage, is skipped.
  The message names the command that mends it, such as `rosbag reindex`.
"""

from functools import partial
from pathlib import Path
from typing import Any

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.types import STEP_SECONDS
from foldback_learn.dataset import Episode
from foldback_tools.data.exchange.bags.arms import ArmHistory
from foldback_tools.data.exchange.bags.clouds import CloudHistory
from foldback_tools.data.exchange.bags.files import messages, open_bag, recordings
from foldback_tools.data.exchange.bags.timing import stamp_of
from foldback_tools.data.exchange.source import Request, Source
from foldback_tools.data.recordings import Recording

MAX_MESSAGES = 2_000_000
"""On the topics that are read."""
_CLOCK_JUMP = 0.5
"""A clock that really starts at 0 has its next message within this, s."""


def open_source(paths: list[Path], request: Request) -> Source:
    require("rosbags", "bags")
    episodes = [
        (request.name_of(parts[0]), partial(_episode, parts, request))
        for parts in recordings(paths)
    ]
    return Source(episodes)


def _episode(parts: list[Path], request: Request) -> Episode:
    if len(parts) > 1:
        request.note(f"joined {parts[0].name} to {parts[-1].name}, which are one recording")
    with open_bag(parts, request.note) as bag:
        clouds, arms = CloudHistory(bag), ArmHistory(request.cell)
        start = _start(bag, topics := (*arms.topics, *clouds.topics), request)
        _check_size(bag, start, topics)
        for topic, arrival, message in messages(bag, topics, start=start):
            seconds = (arrival - start) / 1e9, stamp_of(message, start)
            if topic in clouds.topics:
                clouds.add(topic, arrival, *seconds)
            else:
                arms.add(topic, *seconds, message)
        times, joints, hands = arms.trajectory(lambda text: request.note(f"{parts[0].name} {text}"))
        return request.episode(Recording(times, hands, clouds.times(), clouds.cloud, joints))


def _start(bag: Any, topics: tuple[str, ...], request: Request) -> int:
    """Under simulated time, a recorder stamps messages 0 until it first hears the clock."""
    if bag.start_time > 0:
        return bag.start_time
    first = next((arrival for _, arrival, _ in messages(bag, topics, start=1)), None)
    if first is None:
        raise bad_input("all its messages arrived at time 0: the recorder never heard /clock")
    if first <= _CLOCK_JUMP * 1e9:
        return 0
    request.note("left out the messages at time 0, from before the recorder heard /clock")
    return first


def _check_size(bag: Any, start: int, topics: tuple[str, ...]) -> None:
    if (seconds := (bag.end_time - start) / 1e9) > (longest := MAX_STEPS * STEP_SECONDS):
        raise bad_input(f"it lasts {seconds:.0f} s; the limit is {longest:.0f} s")
    if (count := sum(c.msgcount for c in bag.connections if c.topic in topics)) > MAX_MESSAGES:
        raise bad_input(f"it has {count:,} messages to read; the limit is {MAX_MESSAGES:,}")
