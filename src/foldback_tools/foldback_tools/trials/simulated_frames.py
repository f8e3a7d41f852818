"""The watch's frames, from a simulator in the same process."""

from foldback_camera.watch_frames import watch_frame
from foldback_core.types import Cloud
from foldback_sim.cell.world import World

_KEPT = 2


class SimulatedFrames:
    """`Frames` that are rendered as they are taken, so that arms at rest cost nothing."""

    def __init__(self, world: World) -> None:
        self._world, self._taken = world, -1.0

    def offered(self) -> bool:
        return True

    def take(self) -> list[Cloud]:
        world = self._world
        if frames := world.arrived_since(self._taken, _KEPT):
            self._taken = frames[-1].time
        return [watch_frame(world.photograph_thinned(frame), world.cell) for frame in frames]

    def waiting_time(self) -> float:
        return self._world.time
