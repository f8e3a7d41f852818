"""A demonstration while it is being recorded. Its clouds wait on disk, so memory stays small."""

import io
from typing import IO

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.model import RobotModel
from foldback_core.types import GRIPPER, POSITION, STEP_SECONDS, Array, Cloud, CloudFrame, Joints
from foldback_learn.video import encode_image
from foldback_tools.data.recordings import Recording

MAX_SECONDS = 600.0
_STILL = 0.01
"""A fingertip that stays this near its place has not moved, m."""
_MARGIN_SECONDS = 2 * STEP_SECONDS


class RecordingBuffer:
    """One thread may add poses while another adds clouds, which go to the scratch file `spool`."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._poses: list[tuple[float, Joints, Array]] = []
        self._clouds: list[tuple[float, int, CloudFrame, bool]] = []
        self._images: list[tuple[float, int, int]] = []

    def add_pose(self, time: float, joints: Joints, closed: Array) -> None:
        if not self._poses or self._poses[-1][0] < time <= self._poses[0][0] + MAX_SECONDS:
            self._poses.append((time, joints, closed))

    def add_cloud(self, cloud: Cloud) -> None:
        if self._clouds and cloud.stamp > self._clouds[0][0] + MAX_SECONDS:
            raise bad_input(f"it passed the limit of {MAX_SECONDS:.0f} s")
        try:
            offset = self._spool.seek(0, io.SEEK_END)
            np.save(self._spool, cloud.points)
            if cloud.colors is not None:
                np.save(self._spool, cloud.colors)
        except OSError as error:
            raise bad_input(f"its clouds cannot be written to disk: {error}") from None
        self._clouds.append((cloud.stamp, offset, cloud.frame, cloud.colors is not None))

    def add_image(self, cloud: Cloud) -> None:
        """Keep a cloud's colours. Call it from the thread that adds the clouds."""
        if cloud.colors is None or cloud.colors.ndim != 3:
            raise bad_input("--images needs an organised cloud with colour, or --camera depth")
        jpeg = encode_image(cloud.colors)
        try:
            offset = self._spool.seek(0, io.SEEK_END)
            self._spool.write(jpeg)
        except OSError as error:
            raise bad_input(f"its images cannot be written to disk: {error}") from None
        self._images.append((cloud.stamp, offset, len(jpeg)))

    def recording(self, fingertip_offset: float, robot: RobotModel = BAXTER) -> Recording:
        """What was recorded, less the time at either end in which the hands stood still.

        The first and the last cloud stand for those ends, since nobody was then at the arms.
        """
        poses = self._poses[:]
        if not poses or len(self._clouds) < 2:
            raise bad_input("it ended as soon as it began")
        times, joints, closed = map(np.array, zip(*poses, strict=True))
        hands = np.array(
            [hands_at(*pose, fingertip_offset, robot) for pose in zip(joints, closed, strict=True)]
        )
        begun, ended = times[_unlike(hands, hands[0])], times[_unlike(hands, hands[-1])]
        if not (len(begun) and len(ended)):
            raise bad_input("the arms did not move")
        kept = (times >= begun[0] - _MARGIN_SECONDS) & (times <= ended[-1] + _MARGIN_SECONDS)
        times = times[kept]
        stamps = np.array([cloud[0] for cloud in self._clouds])
        inner = np.flatnonzero((stamps[1:-1] > times[0]) & (stamps[1:-1] < times[-1])) + 1
        chosen = [0, *inner, len(stamps) - 1]
        cloud_times = np.array([times[0], *stamps[inner], times[-1]])
        images = self._images_within(times[0], times[-1])
        return Recording(
            times, hands[kept], cloud_times, lambda i: self._cloud(chosen[i]), joints[kept], images
        )

    def _images_within(self, start: float, end: float) -> list[tuple[float, bytes]]:
        """And the one to either side, so that every step has an image near it."""
        first, last = np.searchsorted([image[0] for image in self._images], (start, end))
        images = []
        for stamp, offset, size in self._images[max(first - 1, 0) : last + 1]:
            self._spool.seek(offset)
            images.append((stamp, self._spool.read(size)))
        return images

    def _cloud(self, index: int) -> Cloud:
        stamp, offset, frame, colored = self._clouds[index]
        self._spool.seek(offset)
        points = np.load(self._spool)
        return Cloud(points, np.load(self._spool) if colored else None, frame, stamp)


def _unlike(hands: Array, rest: Array) -> Array:
    """(N,) whether (N, 2, 8) hands have left the pose `rest`, or changed their grip."""
    away = np.linalg.norm(hands[..., POSITION] - rest[:, POSITION], axis=2) > _STILL
    return (away | (hands[..., GRIPPER] != rest[:, GRIPPER])).any(axis=1)
