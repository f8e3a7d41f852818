"""Recording one demonstration from a live cell. It only listens. Import it after `activate`."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from foldback_camera.ingest import ingest
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.key_actions import find_key_actions
from foldback_core.robot.kinematics import hands_in
from foldback_core.robot.motion import check_motion
from foldback_core.settings import KeyActionSettings
from foldback_core.types import ARM_NAMES, GRIPPER, Array, Cloud, RobotState
from foldback_executor.settings import DriverSettings
from foldback_learn.dataset import Dataset, Episode
from foldback_tools.cell.live_cell import LiveCell
from foldback_tools.data.recording_buffer import RecordingBuffer
from foldback_tools.data.recordings import episode_of
from foldback_tools.data.review import flaws_of

_POSE_SECONDS = 0.02
_FRESH_SECONDS = 0.1
"""Older angles are left out, so that a gap in them is not taken for arms at rest."""
_CLOUD_SECONDS = 0.18
"""The least time between kept clouds. A little under a step, so that each step has one."""
_NEXT_FRAME_SECONDS = 0.001


class Recorder:
    """Makes episodes that suit `dataset`, in whose folder the clouds wait meanwhile."""

    def __init__(
        self,
        live: LiveCell,
        cell: Cell,
        empty_table: Cloud | None,
        dataset: Dataset,
        images: bool = False,
    ) -> None:
        """Raises unless the robot and the camera are heard, and the cell file fits the robot."""
        self._live, self._cell, self._empty_table, self._dataset = live, cell, empty_table, dataset
        self._images = images
        worn = live.fingertip_offset()
        if abs(worn - cell.fingertip_offset) > DriverSettings().offset_tolerance:
            raise FoldBackError(
                ErrorCode.NOT_CALIBRATED,
                f"the robot's fingers are {worn} m long, and the cell file's "
                f"{cell.fingertip_offset} m; run `foldback calibrate`",
            )
        live.await_fingers()
        live.cloud()
        self._closed = live.closed(np.zeros(2, bool))
        self._buffer: RecordingBuffer | None = None
        live.node.create_timer(_POSE_SECONDS, self._sample)

    def record(self, demonstrate: Callable[[], object], warn: Callable[[str], None]) -> Episode:
        """Record for as long as `demonstrate` runs. `warn` hears at once if that is in vain."""
        with tempfile.TemporaryFile(dir=self._dataset.folder) as spool:
            buffer, first = RecordingBuffer(spool), self._first_cloud()
            buffer.add_cloud(first)
            if self._images:
                buffer.add_image(first)
            with self._capturing(buffer, first.stamp, warn):
                demonstrate()
            recording = buffer.recording(self._cell.fingertip_offset, self._cell.model)
            _require_open(recording.hands[-1, :, GRIPPER], "was still closed at the end")
            if not recording.hands[..., GRIPPER].any():
                raise bad_input("no gripper closed; is something running that works them?")
            return episode_of(recording, self._cell, self._dataset.info.ingest, self._empty_table)

    def review(self, episode: Episode) -> str:
        """What the operator needs to know, to keep or discard it."""
        keys = find_key_actions(episode.actions, KeyActionSettings())
        moves = (f"{key.kind} {' and '.join(ARM_NAMES[arm] for arm in key.arms)}" for key in keys)
        text = f"{len(episode.actions)} steps: {', '.join(moves)}."
        flaws = list(flaws_of(episode))
        try:
            check_motion(episode.actions, episode.observations[0].state, self._cell)
        except FoldBackError as error:
            flaws.append(f"the executor would not repeat this ({error})")
        return f"{text}\nWarning: {'; '.join(flaws)}." if flaws else text

    def _first_cloud(self) -> Cloud:
        """Refuses now a start that would waste the demonstration."""
        cloud, joints = self._live.cloud(), self._live.joints()
        _require_open(self._closed, "is closed; open it first")
        hands = hands_in(self._cell, joints, self._closed)
        state, settings = RobotState(cloud.stamp, joints, hands), self._dataset.info.ingest
        view = ingest(cloud, self._cell, settings, state, empty_table=self._empty_table)
        if not view.garment.any():
            raise FoldBackError(
                ErrorCode.NO_GARMENT,
                "the camera sees no garment; it must differ from the table in colour, "
                "and not fill the workspace",
            )
        view.require_clear_garment()
        return cloud

    @contextmanager
    def _capturing(
        self, buffer: RecordingBuffer, since: float, warn: Callable[[str], None]
    ) -> Iterator[None]:
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            self._buffer = buffer
            capture = pool.submit(self._capture_clouds, buffer, since, stop, warn)
            try:
                yield
            finally:
                stop.set()
        capture.result()

    def _capture_clouds(
        self,
        buffer: RecordingBuffer,
        last: float,
        stop: threading.Event,
        warn: Callable[[str], None],
    ) -> None:
        """Every wait in here has a deadline, and the buffer has a limit."""
        kept, gap = last, _NEXT_FRAME_SECONDS if self._images else _CLOUD_SECONDS
        try:
            while not stop.is_set():
                self._live.joints()
                last = (cloud := self._live.source.grab(last + gap)).stamp
                if self._images:
                    buffer.add_image(cloud)
                if last >= kept + _CLOUD_SECONDS:
                    buffer.add_cloud(cloud)
                    kept = last
            buffer.add_cloud(self._live.cloud())
        except FoldBackError as error:
            if not stop.is_set():
                warn(error.message)
            raise
        finally:
            self._buffer = None

    def _sample(self) -> None:
        listener, buffer = self._live.listener, self._buffer
        self._closed = self._live.closed(self._closed)
        if buffer and listener.joint_ages().max() <= _FRESH_SECONDS:
            buffer.add_pose(self._live.now(), listener.joints(), self._closed)


def _require_open(closed: Array, problem: str) -> None:
    if closed.any():
        raise bad_input(f"the {ARM_NAMES[closed.argmax()]} gripper {problem}")
