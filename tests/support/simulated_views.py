"""A simulated cell with its camera and executor, for tests that drive it themselves."""

from foldback_camera.ingest import IngestCamera
from foldback_core.settings import IngestSettings
from foldback_executor.executor import ArmExecutor
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.teaching.demonstrator import Demonstrator


class Bench:
    def __init__(self, rates=None, **scene):
        self.world = World(Scene(**{"faults": False, **scene}), rates)
        self.executor = ArmExecutor(LocalArms(self.world), self.world.cell)

    def look(self, settings=None):
        camera = IngestCamera(self.world, self.world.cell)
        return camera.observe(settings or IngestSettings(), self.executor.state())

    def stages(self):
        route = choose_route(self.world.garment)
        return Demonstrator(self.world.garment, self.world.cloth, route, None).stages(
            self.executor.state().hands
        )
