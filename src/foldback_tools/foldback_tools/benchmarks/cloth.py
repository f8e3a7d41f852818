"""The same two folds of one towel, in our cloth and in MuJoCo's."""

from functools import partial

from foldback_core.types import Array
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.categories import draw_garment
from foldback_sim.physics.crossings import crossings
from foldback_sim.physics.mujoco_engine import MujocoEngine
from foldback_sim.physics.mujoco_model import Shell
from foldback_sim.scene import Scene
from foldback_sim.scoring.reference import demonstrate
from foldback_tools.benchmarks.timing import Figures, Timer

_TOWEL = Scene(size=(0.35, 0.5), rotate=0, seed=500_000)
_PLAIN_SHELL = Shell(thickness=1e-3, yield_strain=0, step_seconds=0.005, impratio=1)


def cloth_figures(timer: Timer) -> Figures:
    """A ratio is None unless both engines end free of crossings."""
    towel = draw_garment(_TOWEL)
    route = choose_route(towel)
    engines = {
        "xpbd": lambda: None,
        "mujoco": lambda: MujocoEngine(towel, _PLAIN_SHELL),
        "cell_mujoco": lambda: MujocoEngine(towel),
    }
    folded: dict[str, Array] = {}

    def run(name: str) -> None:
        folded[name] = demonstrate(towel, route, engines[name]())[-1]

    seconds = timer({name: partial(run, name) for name in engines})
    crossed = {name: crossings(vertices, towel.mesh[1]) for name, vertices in folded.items()}
    return {
        **{
            f"cloth_vs_{name}": None
            if crossed[name] or crossed["xpbd"]
            else seconds[name] / seconds["xpbd"]
            for name in ("mujoco", "cell_mujoco")
        },
        **{f"{name}_s": value for name, value in seconds.items()},
        "crossings": sum(crossed.values()),
    }
